// Sums up what a run wrote, to compare it with what Kettle wrote.
import { createHash } from 'node:crypto';
import { createReadStream, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Database } from './databases.js';

export interface Output {
  /** A hash of the files' names and bytes, and of the answer to the workload's `check`. */
  digest: string;
  /** Some lines of the output, to show where a wrong one begins to differ. */
  sample: string[];
}

const NEWLINE = 0x0a;
const isSampled = (lineNumber: number): boolean => lineNumber <= 30 || lineNumber % 10_007 === 0;

async function scanFile(file: string): Promise<{ sha256: string; sample: string[] }> {
  const hash = createHash('sha256');
  const sample: string[] = [];
  let lineCount = 0;
  let rest = Buffer.alloc(0);
  for await (const chunk of createReadStream(file)) {
    hash.update(chunk);
    const bytes = Buffer.concat([rest, chunk]);
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      lineCount++;
      if (isSampled(lineCount)) sample.push(`${lineCount}: ${bytes.toString('utf8', start, end)}`);
      start = end + 1;
    }
    rest = bytes.subarray(start);
  }
  return { sha256: hash.digest('hex'), sample: [...sample, `${lineCount} lines`] };
}

export async function readOutput(folder: string, database?: Database, check?: string): Promise<Output> {
  const hash = createHash('sha256');
  const sample: string[] = [];
  for (const name of readdirSync(folder).sort()) {
    const file = await scanFile(path.join(folder, name));
    // The recorded digests hold each file's name, and then its line as sha256sum prints it.
    hash.update(`${name}${file.sha256}  ${name}\n`);
    sample.push(...file.sample);
  }

  let answer: string[] = [];
  if (database && check) {
    answer = await database.query(check);
    const table = check.split(' ').at(-1);
    sample.push(...(await database.query(`SELECT * FROM ${table} ORDER BY 1 LIMIT 100`)), ...answer);
  }
  return { digest: hash.update(JSON.stringify(answer)).digest('hex').slice(0, 16), sample };
}

export function describeDifference(expected: Output, actual: Output): string {
  const index = expected.sample.findIndex((line, i) => line !== actual.sample[i]);
  if (index < 0) return 'The output differs, but not in the sampled lines.';
  return `The output differs.\n  Expected: ${expected.sample[index]}\n  Got:      ${actual.sample[index]}`;
}
