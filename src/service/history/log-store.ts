import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Sql } from './sql.js';

/** Shorter chunks are stored as they are. */
const PACKED_FROM_CHARACTERS = 16_000;
const CHUNKS_AT_A_TIME = 64;

/** Some whole lines of a log, as they are stored. `endLine` is the log's line count after them. */
export interface StoredChunk {
  endLine: number;
  text: string;
  isPacked: boolean;
}

export function storedChunk(text: string, endLine: number): StoredChunk {
  const isPacked = text.length >= PACKED_FROM_CHARACTERS;
  return { endLine, isPacked, text: isPacked ? deflateRawSync(text, { level: 3 }).toString('base64') : text };
}

export async function appendChunks(sql: Sql, run: string, chunks: readonly StoredChunk[]): Promise<void> {
  const insert = 'INSERT INTO samovar_logs (run, end_line, text, is_packed) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING';
  for (const { endLine, text, isPacked } of chunks) await sql(insert, run, endLine, text, Number(isPacked));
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
    const next = `SELECT end_line, text, is_packed FROM samovar_logs WHERE run = ? AND end_line > ?
      ORDER BY end_line LIMIT ${CHUNKS_AT_A_TIME}`;
    for (let read = from; ;) {
      const rows = await this.sql<[number, string, number]>(next, run, read);
      for (const [endLine, stored, isPacked] of rows) {
        const text = isPacked ? inflateRawSync(Buffer.from(stored, 'base64')).toString() : stored;
        yield { text: from && read === from ? lastLinesOf(text, endLine - from) : text, endLine };
        read = endLine;
      }
      if (rows.length < CHUNKS_AT_A_TIME) return;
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
