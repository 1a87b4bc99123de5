import type { ResultRow } from '../../engine/result.js';

/** A field of a result row as text; '' for null. */
export const textOfField = ({ layout, row }: ResultRow, name: string): string =>
  layout.find(name).readerAs('String')(row) ?? '';

export const textsOfRow = ({ layout, row }: ResultRow): string[] =>
  layout.columns.map((column) => column.readerAs('String')(row) ?? '');
