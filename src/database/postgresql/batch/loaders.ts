import type { Loader } from '../../batch/support.js';
import { tabFormat } from '../../batch/tab-text.js';
import type { Operand } from '../../batch/terms.js';
import { DatabaseError } from '../../errors.js';
import { queryTexts } from '../../raw-query.js';
import { copySql } from '../bulk-load.js';
import type { PostgresSession } from '../session.js';
import { asBinaryFile, binaryFormat } from './binary-copy.js';
import { asCopied } from './copied-values.js';
import type { BatchSession } from './session.js';

type Copy = PostgresSession['copy'];

/**
 * The server takes bytes to be of the column's type, whatever that is now. So the types are read again after each load,
 * while its lock keeps them from being altered.
 */
function binaryLoader(copy: Copy, table: string, values: readonly Operand[]): Loader | undefined {
  const format = binaryFormat(values);
  const sql = `${copySql(table, values)} BINARY; SELECT attname || ' ' || atttypid FROM pg_attribute
    WHERE attrelid = E'${table.replace(/['\\]/g, '$&$&')}'::regclass AND attnum > 0`;
  let isAltered = false;
  async function load(chunks: Iterable<Buffer>): Promise<void> {
    if (isAltered) throw new DatabaseError('The table has been altered.');
    const listed = await queryTexts(
      { framing: 'messages', run: (_, sink) => copy(sql, asBinaryFile(chunks), sink) },
      sql,
    );
    const types = new Set(listed.flat());
    isAltered = values.some(({ facts }) => !types.has(`${facts?.name} ${facts?.nativeType}`));
    if (isAltered) throw new DatabaseError('The table has been altered.');
  }
  return format && { ...format, isWorthwhile: () => !isAltered, load };
}

export function loadersOf(session: BatchSession, table: string, values: readonly Operand[]): Loader[] {
  const copied = values.flatMap((value) => asCopied(value, !!session.oids[value.binding.type]) ?? []);
  const copy = session.copy?.bind(session);
  if (!copy || copied.length < values.length) return [];
  const sql = copySql(table, values);
  const ofText: Loader = {
    ...tabFormat(copied),
    isWorthwhile: () => true,
    accepts: () => true,
    async load(chunks) {
      await copy(sql, chunks);
    },
  };
  const ofBytes = binaryLoader(copy, table, values);
  return ofBytes ? [ofBytes, ofText] : [ofText];
}
