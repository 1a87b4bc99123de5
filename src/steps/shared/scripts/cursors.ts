import { ChunkQueue } from '../../../database/chunk-queue.js';
import type { Database } from '../../../database/database.js';
import { rowDecoder } from '../../../database/encoding/cells.js';
import type { SqlColumn } from '../../../database/encoding/columns.js';
import type { Statement } from '../../../database/statement.js';
import type { Page, SqlOutcome, SqlResult } from '../../../languages/host/database-services.js';
import { packRows } from '../../../io/spill/packed-rows.js';
import { field, type Field } from '../../../values/field.js';
import { parseLong } from '../../../values/long.js';
import type { Row } from '../../../values/value.js';

interface Cursor {
  database: Database;
  queue: ChunkQueue;
  chunks: AsyncIterator<Buffer>;
  chunksLeft: number;
  decode: (chunk: Buffer) => Row[];
}

/** Where JDBC's type for a column is not the one that Kettle makes of it. */
const jdbcTypes: Partial<Record<SqlColumn['type'], Field['type']>> = {
  decimal: 'BigNumber',
  float: 'Number',
  timestamp: 'Timestamp',
  address: 'String',
};

function keyResult(key: string): SqlResult {
  const columns: SqlColumn[] = [{ name: 'GENERATED_KEY', type: 'bigint', size: 19, scale: 0 }];
  const rows = packRows([[parseLong(key) ?? null, key]]);
  return { columns, fields: [field('GENERATED_KEY', 'Integer')], types: ['Integer'], rows };
}

/** Results that users' code is reading. Each is fetched whole, to disk if it is large, which frees its connection. */
export class Cursors {
  readonly #open = new Map<number, Cursor>();
  #lastId = 0;

  async run(database: Database, statement: Statement): Promise<SqlOutcome> {
    const queue = new ChunkQueue();
    let columns: SqlColumn[] = [];
    let chunksLeft = 0;
    function rows(chunk: Buffer): void {
      queue.push(chunk);
      chunksLeft++;
    }
    const { count, key } = await database
      .execute(statement, { columns: (described) => (columns = described), rows })
      .catch((error: unknown) => {
        queue.abandon();
        throw error;
      });
    queue.end();
    if (!columns.length) return { count, result: statement.keyColumn && key ? keyResult(key) : undefined };

    const format = database.format(columns);
    const types = columns.map(({ type }, i) => jdbcTypes[type] ?? format.fields[i].type);
    const decoderAs = (typeOf: (index: number) => Field['type']): ReturnType<typeof rowDecoder> =>
      rowDecoder({ ...format, fields: columns.map(({ name }, i) => field(name, typeOf(i))) });
    const decodeValues = decoderAs((index) => types[index]);
    const decodeTexts = decoderAs(() => 'String');
    function decode(chunk: Buffer): Row[] {
      const decoded: Row[] = [];
      let index = 0;
      decodeValues(chunk, (row) => decoded.push(row));
      decodeTexts(chunk, (texts) => decoded[index++].push(...texts));
      return decoded;
    }
    this.#open.set(++this.#lastId, { database, queue, chunks: queue[Symbol.asyncIterator](), chunksLeft, decode });
    return { count, result: { columns, fields: format.fields, types, ...(await this.next(this.#lastId)) } };
  }

  async next(id: number): Promise<Page> {
    const cursor = this.#open.get(id);
    if (!cursor) throw new Error('The result set is closed.');
    const chunk = await cursor.chunks.next();
    const hasMore = --cursor.chunksLeft > 0;
    if (!hasMore) this.close(id);
    return { rows: packRows(chunk.done ? [] : cursor.decode(chunk.value)), cursor: hasMore ? id : undefined };
  }

  close(id: number): void {
    this.#open.get(id)?.queue.abandon();
    this.#open.delete(id);
  }

  closeAll(database: Database): void {
    for (const [id, cursor] of this.#open) if (cursor.database === database) this.close(id);
  }
}
