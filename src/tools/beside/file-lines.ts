// What a file holds, as lines. Archives and workbooks are opened, since their bytes have times and vary by library.
import path from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { openWorkbook } from '../../formats/excel/open-workbook.js';
import { partsOf } from '../../formats/excel/zip-parts.js';
import { FileSystem } from '../../io/file-system/file-system.js';
import { localFileChunks } from '../../io/local-files.js';
import type { Chunks } from '../../io/streams/chunks.js';

/** A line has one character for each byte, and keeps its line end, so that no difference is hidden. */
async function* textLines(chunks: Chunks): AsyncGenerator<string> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = chunk.toString('latin1').split(/(?<=\n)/);
    lines[0] = rest + lines[0];
    rest = lines.at(-1)?.endsWith('\n') ? '' : (lines.pop() ?? '');
    yield* lines;
  }
  if (rest) yield rest;
}

/** A name without the time that may be in it. */
export const timeless = (name: string): string => name.replace(/(?<!\d)\d\d([-_.:]?\d\d){1,6}\d?(?!\d)/g, '*');

const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

async function* workbookLines(file: string): AsyncGenerator<string> {
  const input = await new FileSystem().stat(file);
  const workbook = await openWorkbook(input, { engine: 'POI', password: '', onClose: () => undefined });
  const shown = (cell: unknown): string => (typeof cell === 'bigint' ? String(cell) : JSON.stringify(cell || ''));
  for (const sheet of workbook.sheetNames) {
    for await (const rows of workbook.rows(sheet)) {
      for (const { index, cells } of rows) {
        const texts = Array.from(cells, (cell) => (cell === 0 || cell === false ? String(cell) : shown(cell)));
        const line = texts.join(', ').replace(/(^|, )""(, "")*$/, '');
        if (line) yield asBytes(`${sheet}!${index + 1}: ${line}`);
      }
    }
  }
}

async function* archiveLines(file: string): AsyncGenerator<string> {
  for (const [name, chunks] of [...(await partsOf(file))].sort(([a], [b]) => (a < b ? -1 : 1))) {
    yield asBytes(`${timeless(name)}:`);
    yield* textLines(chunks());
  }
}

export function linesOf(file: string): AsyncGenerator<string> {
  const [start = Buffer.alloc(0)] = localFileChunks(file, { start: 0, end: 4 });
  const signature = start.toString('hex');
  const isZip = signature === '504b0304';
  if (signature === 'd0cf11e0' || (isZip && /^\.(xls[xm]?|ods)$/i.test(path.extname(file)))) return workbookLines(file);
  if (isZip) return archiveLines(file);
  if (!signature.startsWith('1f8b')) return textLines(localFileChunks(file));
  return textLines(pipeline(Readable.from(localFileChunks(file)), createGunzip(), () => undefined));
}
