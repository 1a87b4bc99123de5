// Times Parquet output and input beside a program that does the same with the libraries alone.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ktr } from '../../test/support/files.js';
import { writeLines } from '../data/write-lines.js';
import { measureProgram } from '../runner/measure-program.js';
import { interfaces } from '../steps/measure.js';

const fields = [
  { name: 'id', type: 'Integer', format: '#', stored: 'Int64' },
  { name: 'name', type: 'String', stored: 'UTF8' },
  { name: 'city', type: 'String', stored: 'UTF8' },
  { name: 'count', type: 'Integer', format: '#', stored: 'Int32' },
  { name: 'amount', type: 'Number', format: '0.##', stored: 'Double' },
].map((field) => ({ ...field, path: field.name }));

const text = { name: 'Text', separator: ',', header: false, fields: { field: fields } };
const columns = { field: fields.map((field) => ({ ...field, type: field.stored, nullable: true })) };

const transformations = {
  output: (source: string, filename: string) =>
    ktr([
      { ...text, type: 'CsvInput', filename: source },
      {
        name: 'Parquet',
        type: 'ParquetOutput',
        filename,
        compression: 'Snappy',
        enableDictionary: true,
        fields: columns,
      },
    ]),
  input: (name: string, target: string) =>
    ktr([
      { name: 'Parquet', type: 'ParquetInput', file: { name }, fields: text.fields },
      { ...text, type: 'TextFileOutput', format: 'UNIX', file: { name: target } },
    ]),
};

/** Each client reads the file that the other has written, and must give the first text back. */
export async function timeParquet({ rows }: { rows: number }): Promise<void> {
  const folder = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
  const at = (name: string): string => path.join(folder, name);
  const runs = [
    ['output', 'library', 'source.csv', 'library.parquet'],
    ['output', 'samovar', 'source.csv', 'samovar.parquet'],
    ['input', 'library', 'samovar.parquet', 'library.csv'],
    ['input', 'samovar', 'library.parquet', 'samovar.csv'],
  ] as const;
  try {
    const lineAt = (id: number): string => `${id},Customer ${id},City ${id % 101},${id % 50},${(id % 40_000) / 4}`;
    writeLines(at('source.csv'), rows, lineAt);
    const results = [];
    for (const [direction, client, source, target] of runs) {
      writeFileSync(at('main.ktr'), transformations[direction](at(source), at(target)));
      const plain = ['bench/files/plain-parquet.js', direction, at(source), at(target)];
      const usage = await measureProgram(client === 'library' ? plain : interfaces.pan(at('main.ktr')));
      results.push({ direction, client, ...usage });
      if (direction === 'input' && !readFileSync(at(target)).equals(readFileSync(at('source.csv'))))
        throw new Error(`The text that ${client} has read is wrong.`);
    }
    console.table(results);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
