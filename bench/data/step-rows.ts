// The rows on which each step is timed alone.
import { writeLines } from './write-lines.js';

export const widths = { narrow: 10, wide: 100 };

export const texts = {
  ascii: ['Ann', 'Boris', 'Carmen', 'Dmitri', 'Elif', 'Femi', 'Greta'],
  cjk: ['山田太郎', '王小明', '김민준', '佐藤花子', '李华', 'さくら', '陈静'],
};

export interface BenchField {
  name: string;
  type: string;
  format?: string;
}

type Column = BenchField & { cell(row: number, words: string[]): string | number };

const scattered = (row: number): number => Math.imul(row, 0x9e3779b1) >>> 8;
const money = (row: number): string => ((scattered(row) % 1e6) / 100).toFixed(2);

/** Noon exists on every day, and twenty years of days cross forty changes of the clocks. */
const days = Array.from(
  { length: 7300 },
  (_, i) => `${new Date(1e12 + i * 864e5).toISOString().slice(0, 10)} 12:34:56`,
);

/** Rows are sorted on `id` and on `batch`, which changes every tenth row. */
const narrow: Column[] = [
  { name: 'id', type: 'Integer', format: '0', cell: (row) => row },
  { name: 'batch', type: 'Integer', format: '0', cell: (row) => Math.ceil(row / 10) },
  { name: 'parent', type: 'Integer', format: '0', cell: (row) => (row > 100 ? 1 + (row % 100) : '') },
  { name: 'kind', type: 'String', cell: (row) => 'ABC'[row % 3] },
  {
    name: 'name',
    type: 'String',
    cell: (row, words) => `${words[row % 7]} ${words[row % 5]} ${scattered(row) % 1000}`,
  },
  { name: 'email', type: 'String', cell: (row) => `user${scattered(row)}@example.com` },
  { name: 'card', type: 'String', cell: (row) => 4e15 + scattered(row) },
  { name: 'amount', type: 'Number', format: '0.00', cell: money },
  { name: 'price', type: 'BigNumber', format: '0.00', cell: (row) => money(row + 1) },
  { name: 'day', type: 'Date', format: 'yyyy-MM-dd HH:mm:ss', cell: (row) => days[scattered(row) % days.length] },
];

function columnsOf(width: number): Column[] {
  const others = ['batch', 'name', 'amount'].map((name) => narrow.find((column) => column.name === name) as Column);
  return Array.from({ length: width }, (_, i) => narrow[i] ?? { ...others[i % others.length], name: `c${i}` });
}

export const fieldsOf = (width: number): BenchField[] =>
  columnsOf(width).map(({ name, type, format }) => ({ name, type, format }));

export function writeRows(file: string, rows: number, width: number, words: string[]): void {
  const columns = columnsOf(width);
  writeLines(file, rows, (i) => columns.map(({ cell }) => cell(i + 1, words)).join());
}
