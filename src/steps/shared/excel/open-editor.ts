import { inputFile, requireFile } from '../../../io/input-file.js';
import { readingFile } from '../documents/documents.js';
import { containerOf } from './open-workbook.js';
import type { SheetChoice, SheetEditor } from '../../../formats/excel/sheet-editor.js';

/** Opens a sheet in a copy of the workbook `base`, or in a new one. */
export async function openEditor(isXlsx: boolean, base: string | undefined, choice: SheetChoice): Promise<SheetEditor> {
  const file = base === undefined ? undefined : await inputFile(base);
  if (file) requireFile(file);
  async function open(): Promise<SheetEditor> {
    if (file && containerOf(file.path) !== (isXlsx ? 'zip' : 'compound'))
      throw new Error(`It is not an ${isXlsx ? '.xlsx' : '.xls'} workbook.`);
    if (isXlsx) return (await import('../../../formats/excel/xlsx-editor.js')).XlsxEditor.open(base, choice);
    return new (await import('../../../formats/excel/xls-editor.js')).XlsEditor(base, choice);
  }
  return readingFile(file, open());
}
