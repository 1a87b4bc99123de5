// Finds what a run did to the files of its folder.
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';

/** The bytes of these depend on the library that wrote them, so a case reads them back with a second transformation. */
const CONTAINERS = /\.(xlsx?|ods|zip|jar|db|sqlite|cube)$/i;

/** Maps each file under `root` to its bytes, and each folder, as "name/", to null. */
export function readTree(root) {
  const tree = new Map();
  for (const name of readdirSync(root, { recursive: true })) {
    if (name.startsWith('.kettle')) continue;
    const file = path.join(root, name);
    if (statSync(file).isDirectory()) tree.set(`${name}/`, null);
    else tree.set(name, readFileSync(file));
  }
  return tree;
}

function describeFile(name, bytes) {
  if (bytes === null || CONTAINERS.test(name)) return { exists: true };
  const isGzip = name.endsWith('.gz') && bytes[0] === 0x1f;
  const content = isGzip ? gunzipSync(bytes) : bytes;
  return isUtf8(content) ? { text: content.toString('utf8') } : { base64: content.toString('base64') };
}

/** Gives the `files` and `removed` of expected.json. */
export function changedFiles(before, after) {
  const files = {};
  for (const [name, bytes] of after) {
    const isUnchanged = before.has(name) && (bytes === null || bytes.equals(before.get(name)));
    if (!isUnchanged) files[name] = describeFile(name, bytes);
  }
  const removed = [...before.keys()].filter((name) => !after.has(name)).sort();
  return { files, removed };
}
