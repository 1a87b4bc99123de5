import { closeSync, openSync, writeSync } from 'node:fs';

const CHUNK_LENGTH = 1 << 20;

/** Writes `count` lines, between an optional first and last line. `lineAt` is called with 0, 1, 2 and so on. */
export function writeLines(file: string, count: number, lineAt: (index: number) => string, first = '', last = ''): void {
  const descriptor = openSync(file, 'w');
  let chunk = first && `${first}\n`;
  for (let index = 0; index < count; index++) {
    chunk += `${lineAt(index)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    writeSync(descriptor, chunk);
    chunk = '';
  }
  writeSync(descriptor, chunk + last);
  closeSync(descriptor);
}
