// Loads and saves every Kettle file of the corpus, and fails unless each gives the same bytes. Run it after a build.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import process from 'node:process';
import { load } from '../dist/index.js';

const folder = process.argv[2] ?? '../shared/corpus';
const files = readdirSync(folder, { recursive: true }).filter((name) => /\.(ktr|kjb)$/i.test(name));
let same = 0;
for (const name of files) {
  const file = path.join(folder, name);
  if (readFileSync(file).equals((await load(file)).toBytes())) same++;
  else process.stderr.write(`${file} changes when it is saved.\n`);
}
process.stdout.write(`${same} of ${files.length} files are saved to the same bytes.\n`);
process.exitCode = files.length && same === files.length ? 0 : 1;
