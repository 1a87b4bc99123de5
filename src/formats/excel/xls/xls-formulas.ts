// Several cells can use one formula, whose definition is a record that follows the first of them.

import {
  id,
  NOT_A_NUMBER,
  record,
  RECORD_HEADER_BYTES,
  recordBytes,
  resultType,
  sharedStringRecords,
  type BiffRecord,
} from './xls-records.js';
import type { SplitSheet } from './xls-sheet-rows.js';

/** A cell's records. */
type XlsCell = BiffRecord[];

const DEFINITIONS = [id.SHRFMLA, id.ARRAY, id.TABLE];
const RESULT_OFFSET = 6;
const TOKENS_OFFSET = 22;
/** The only token of a cell that uses a definition. The row and the column of the first cell follow it. */
const POINTER_TOKENS = [1, 2];
const POINTER_OFFSET = TOKENS_OFFSET + 1;

const rowOf = ([{ data }]: XlsCell): number => data.readUInt16LE();
const columnOf = ([{ data }]: XlsCell): number => data.readUInt16LE(2);
const isDefinition = (each: BiffRecord): boolean => DEFINITIONS.includes(each.id);

const usesDefinition = ([{ id: recordId, data }]: XlsCell): boolean =>
  recordId === id.FORMULA && data.length >= POINTER_OFFSET + 4 && POINTER_TOKENS.includes(data[TOKENS_OFFSET]);

/** The cells that use each definition, in the order of the file. */
function groupsIn(rows: SplitSheet['rows']): Iterable<XlsCell[]> {
  const groups = new Map<number, XlsCell[]>();
  for (const cell of rows.flatMap((row) => row?.cells.filter(usesDefinition) ?? [])) {
    const pointer = cell[0].data.readUInt32LE(POINTER_OFFSET);
    const group = groups.get(pointer);
    if (group) group.push(cell);
    else groups.set(pointer, [cell]);
  }
  return groups.values();
}

/** Gives a shared formula to the first of some cells. Its references are relative to each cell, so they stay. */
function moveSharedFormula({ data }: BiffRecord, cells: XlsCell[]): void {
  const [first] = cells;
  const columns = cells.map(columnOf).sort((a, b) => a - b);
  const range = [rowOf(first), rowOf(cells[cells.length - 1]), Buffer.of(columns[0], columns[columns.length - 1])];
  const useCount = Buffer.of(0, Math.min(cells.length, 255));
  first.splice(1, 0, record(id.SHRFMLA, ...range, useCount, data.subarray(8)));
  for (const [formula] of cells) first[0].data.copy(formula.data, POINTER_OFFSET, 0, 4);
}

/**
 * Makes sure that the cells that are not overwritten keep their formulas. A part of an array formula or of a data
 * table cannot be removed, so this returns the overwritten cells that must keep their formulas too.
 */
export function preserveFormulas(
  rows: SplitSheet['rows'],
  isOverwritten: (row: number, column: number) => boolean,
): Set<XlsCell> {
  const arrayCells = new Set<XlsCell>();
  const isRemaining = (cell: XlsCell): boolean => !isOverwritten(rowOf(cell), columnOf(cell));
  for (const cells of groupsIn(rows)) {
    const first = cells.find((cell) => cell.some(isDefinition));
    const definition = first?.find(isDefinition);
    const remaining = cells.filter(isRemaining);
    if (!first || !definition || !remaining.length) continue;

    if (definition.id !== id.SHRFMLA) {
      for (const cell of cells) if (!isRemaining(cell)) arrayCells.add(cell);
    } else if (!isRemaining(first)) {
      moveSharedFormula(definition, remaining);
    }
  }
  return arrayCells;
}

/** Makes a written cell the saved result of an old cell's formula. A blank leaves the old result. */
function withResult(old: XlsCell, written: BiffRecord, stringAt: (index: number) => string): XlsCell {
  if (written.id === id.BLANK) return old;
  const value = written.data.subarray(RESULT_OFFSET);
  const formulaWith = (...result: (number | Buffer)[]): XlsCell => [
    record(id.FORMULA, written.data.subarray(0, RESULT_OFFSET), ...result, old[0].data.subarray(RESULT_OFFSET + 8)),
    ...old.filter(isDefinition),
  ];
  if (written.id === id.NUMBER) return formulaWith(value);
  if (written.id === id.BOOLERR)
    return formulaWith(value[1] ? resultType.ERROR : resultType.BOOLEAN, value[0], 0, NOT_A_NUMBER);

  const text = stringAt(value.readUInt32LE());
  if (!text) return formulaWith(resultType.EMPTY_TEXT, 0, 0, NOT_A_NUMBER);
  const [start, ...rest] = sharedStringRecords([text]);
  return [...formulaWith(resultType.TEXT, 0, 0, NOT_A_NUMBER), record(id.STRING, start.data), ...rest];
}

/** Puts the formulas of `arrayCells` back into the bytes of a row's written cells. */
export function withArrayFormulas(
  bytes: Buffer,
  oldCells: XlsCell[],
  arrayCells: Set<XlsCell>,
  stringAt: (index: number) => string,
): Buffer {
  if (!oldCells.some((cell) => arrayCells.has(cell))) return bytes;
  const records: BiffRecord[] = [];
  for (let at = 0; at < bytes.length;) {
    const end = at + RECORD_HEADER_BYTES + bytes.readUInt16LE(at + 2);
    const written = { id: bytes.readUInt16LE(at), data: bytes.subarray(at + RECORD_HEADER_BYTES, end) };
    const old = oldCells[columnOf([written])];
    records.push(...(arrayCells.has(old) ? withResult(old, written, stringAt) : [written]));
    at = end;
  }
  return recordBytes(records);
}
