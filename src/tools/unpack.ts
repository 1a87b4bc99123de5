import path from 'node:path';
import { declaredEncoding, textAt } from '../document/xml.js';
import { existsLocally, readLocalFile, writeLocalFile } from '../io/local-files.js';
import { decodeText } from '../io/text/text-file.js';
import { parseXml } from '../io/text/xml-file.js';
import { extensions } from '../project/repository.js';
import { FileError } from '../values/errors.js';

const HEADER = '<?xml version="1.0" encoding="UTF-8"?>\n';

/** The source of each element directly under `<repository><container>`, as it was written. */
function* itemsOf(source: string): Generator<string> {
  let depth = 0;
  let start = 0;
  for (const { 0: tag, index } of source.matchAll(/<!\[CDATA\[[^]*?]]>|<!--[^]*?-->|<[^>]*>/g)) {
    if (/^<[!?]|\/>$/.test(tag)) continue;
    if (tag[1] !== '/' && ++depth === 3) start = index;
    if (tag[1] === '/' && depth-- === 3) yield source.slice(start, index + tag.length);
  }
  if (depth) throw new Error('The export is cut short.');
}

/**
 * Turns a repository export into a file repository, and gives the files written. Each transformation and job keeps its
 * own text, connections included. Nothing is written if any of the files is there already.
 */
export function unpack(exportFile: string, folder: string): string[] {
  const bytes = readLocalFile(exportFile);
  const source = decodeText(bytes, declaredEncoding(bytes));
  if (!/^\s*(<\?[^>]*>\s*)?<repository>/.test(source))
    throw new FileError({ file: exportFile }, 'This is not a repository export.');
  const files = new Map<string, string>();
  for (const item of itemsOf(source)) {
    const root = parseXml(Buffer.from(item), `${exportFile}, item ${files.size + 1}`);
    if (root.name !== 'transformation' && root.name !== 'job') continue;
    const prefix = root.name === 'job' ? '' : 'info/';
    const name = textAt(root, `${prefix}name`);
    const directory = textAt(root, `${prefix}directory`);
    const file = path.join(
      folder,
      path.posix.resolve('/', directory.replaceAll('\\', '/'), name.replace(/[\\/]/g, '_') + extensions[root.name]),
    );
    if (files.has(file) || existsLocally(file))
      throw new Error(
        `${file} ${files.has(file) ? 'is in the export twice' : 'is there already'}. Nothing was written.`,
      );
    files.set(file, `${HEADER}${item}\n`);
  }
  for (const [file, text] of files) writeLocalFile(file, text, { createFolder: true });
  return [...files.keys()];
}
