import { containerOf } from '../../../formats/excel/open-workbook.js';
import type { SheetChoice, SheetEditor } from '../../../formats/excel/sheet-editor.js';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import { requireFile, type InputFile } from '../../../io/file-system/input-file.js';
import { readingFile } from '../documents/documents.js';

async function editorOf(isXlsx: boolean, base: string | undefined, choice: SheetChoice): Promise<SheetEditor> {
  if (base && containerOf(base) !== (isXlsx ? 'zip' : 'compound'))
    throw new Error(`It is not an ${isXlsx ? '.xlsx' : '.xls'} workbook.`);
  if (isXlsx) return (await import('../../../formats/excel/xlsx/xlsx-editor.js')).XlsxEditor.open(base, choice);
  return new (await import('../../../formats/excel/xls/xls-editor.js')).XlsEditor(base, choice);
}

/** Opens a sheet in a copy of the workbook `base`, or in a new workbook. */
export async function openEditor(
  files: FileSystem,
  isXlsx: boolean,
  base: InputFile | undefined,
  choice: SheetChoice,
): Promise<SheetEditor> {
  if (base) requireFile(base);
  return readingFile(base, editorOf(isXlsx, base && (await files.localCopy(base)), choice));
}
