// All that reaches into the private parts of node-firebird. The tests of the dialect fail if a release changes them.
import type { Statement } from 'node-firebird';
import { decodeConnectionText, getFirebirdCharsetWidth, SQLVarString } from 'node-firebird/lib/wire/xsqlvar.js';
import { Code, columnOf, type Described } from './types.js';

const SELECT = 1;
const SELECT_FOR_UPDATE = 12;
const UTF8 = 4;
const TEXT_BYTES = 256;

interface Internals {
  type: number;
  output: Described[];
}

const internalsOf = (statement: Statement): Internals => statement as unknown as Internals;

export const hasCursor = (statement: Statement): boolean =>
  [SELECT, SELECT_FOR_UPDATE].includes(internalsOf(statement).type);

/**
 * Gives a statement's columns, and has the server send its decimals and local times as text. The driver would turn them
 * into floats, and into Dates in the zone of the process.
 */
export function readAsText(statement: Statement): Described[] {
  const internals = internalsOf(statement);
  const columns = internals.output;
  internals.output = columns.map((column) => {
    const isInexact =
      [Code.Date, Code.Time, Code.Timestamp].includes(column.type) || columnOf(column, 1).type === 'decimal';
    const asText = { type: Code.Varying, subType: UTF8, scale: 0, length: TEXT_BYTES };
    return isInexact ? Object.assign(new SQLVarString(), column, asText) : column;
  });
  return columns;
}

/** The driver decodes a text blob only on its own ways of fetching. */
export const decodeText = (bytes: Buffer, encoding: string): string => decodeConnectionText({ encoding }, bytes);

export const bytesPerCharacter = (encoding: string): number => getFirebirdCharsetWidth(encoding);

/** Without this option, the driver connects again by itself, for ever, and silently drops the open transaction. */
export const neverReconnects = { isPool: true };
