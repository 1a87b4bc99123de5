import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Sql } from './sql.js';

/** Shorter chunks are stored as they are. */
const PACKED_FROM_CHARACTERS = 16_000;
const CHUNKS_AT_A_TIME = 64;

/** Some whole lines of a log, as they are stored. `endLine` is the log's line count after them. */
export interface StoredChunk {
  endLine: number;
  /** Plain lines, which end with a line break, or else deflated lines in Base64. */
  text: string;
}

export const storedChunk = (text: string, endLine: number): StoredChunk => ({
  endLine,
  text: text.length < PACKED_FROM_CHARACTERS ? text : deflateRawSync(text, { level: 3 }).toString('base64'),
});

const unpacked = (stored: string): string =>
  stored.endsWith('\n') ? stored : inflateRawSync(Buffer.from(stored, 'base64')).toString();

export async function appendChunks(sql: Sql, run: string, chunks: readonly StoredChunk[]): Promise<void> {
  const insert = 'INSERT INTO samovar_logs (run, end_line, text) VALUES (?, ?, ?) ON CONFLICT DO NOTHING';
  for (const { endLine, text } of chunks) await sql(insert, run, endLine, text);
}

/** Reads the logs of the recorded runs. */
export class LogStore {
  constructor(private readonly sql: Sql) {}

  async length(run: string): Promise<number> {
    const last = 'SELECT end_line FROM samovar_logs WHERE run = ? ORDER BY end_line DESC LIMIT 1';
    return (await this.sql<[number]>(last, run)).at(0)?.[0] ?? 0;
  }

  /** A log after its first `from` lines, in pieces of whole lines. `endLine` is the number of a piece's last line. */
  async *pieces(run: string, from = 0): AsyncGenerator<{ text: string; endLine: number }> {
    const next = `SELECT end_line, text FROM samovar_logs WHERE run = ? AND end_line > ?
      ORDER BY end_line LIMIT ${CHUNKS_AT_A_TIME}`;
    for (let read = from; ;) {
      const rows = await this.sql<[number, string]>(next, run, read);
      for (const [endLine, stored] of rows) {
        const text = unpacked(stored);
        yield { text: from && read === from ? lastLinesOf(text, endLine - from) : text, endLine };
        read = endLine;
      }
      if (rows.length < CHUNKS_AT_A_TIME) return;
    }
  }

  /** A log's pieces, the last first. */
  async *piecesFromEnd(run: string): AsyncGenerator<{ text: string; endLine: number }> {
    const next = `SELECT end_line, text FROM samovar_logs WHERE run = ? AND end_line < ?
      ORDER BY end_line DESC LIMIT ${CHUNKS_AT_A_TIME}`;
    for (let before = Number.MAX_SAFE_INTEGER; ;) {
      const rows = await this.sql<[number, string]>(next, run, before);
      for (const [endLine, stored] of rows) yield { text: unpacked(stored), endLine };
      if (rows.length < CHUNKS_AT_A_TIME) return;
      before = rows[rows.length - 1][0];
    }
  }

  /** A log after its first `from` lines, as one text. */
  async read(run: string, from = 0): Promise<{ text: string; endLine: number }> {
    const log = { text: '', endLine: from };
    for await (const { text, endLine } of this.pieces(run, from))
      Object.assign(log, { text: log.text + text, endLine });
    return log;
  }
}

const lastLinesOf = (text: string, count: number): string =>
  text
    .split('\n')
    .slice(-count - 1)
    .join('\n');
