import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  labelled,
  list,
  onlyIf,
  path,
  refused,
  required,
  secret,
  text,
  type SettingsOf,
} from '../../sdk/index.js';
import { parseCellReference } from '../../formats/excel/cells.js';
import type { SheetChoice, WrittenCell } from '../../formats/excel/sheet-editor.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { UnsupportedError } from '../../values/errors.js';
import type { Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { openEditor } from '../shared/excel/open-editor.js';
import {
  cellWriter,
  endsSplit,
  LARGE_NUMBERS_DIFFERENCE,
  requireSheetName,
  sheetNameOf,
  SheetTable,
  workbookEffects,
  workbookPath,
  workbookWriter,
} from '../shared/excel/sheet-output.js';
import { injectable } from '../shared/field-settings.js';
import { readsListedOrAll } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { outputNameSettings } from '../shared/output-name.js';
import { without } from '../shared/with-labels.js';

const fieldSettings = {
  name: required(fieldName('name', { label: 'Name', inject: 'NAME' })),
  format: text('format', { label: 'Format', inject: 'FORMAT', about: "The cell format, in Excel's own syntax." }),
  title: text('title', { label: 'Field title', inject: 'TITLE' }),
  styleCell: text('styleCell', {
    label: 'Style from cell',
    inject: 'STYLE_FROM_CELL',
    about: 'The cell whose style is copied, such as `A2`.',
  }),
  titleStyleCell: text('titleStyleCell', {
    label: 'Header/Footer style from cell',
    inject: 'HEADERFOOTER_STYLE_FROM_CELL',
  }),
  isFormula: flag('formula', { label: 'field contains formula', inject: 'CONTAINS_FORMULA' }),
  link: labelled('Hyperlink', refused('hyperlinkField', 'hyperlinks')),
  comment: labelled('Cell comment (XLSX)', refused('commentField', 'cell comments')),
};

const settings = {
  file: group(
    'file',
    {
      ...injectable(without(outputNameSettings, 'addsPartition'), {
        name: 'FILENAME',
        extension: 'EXTENSION',
        addsCopyNumber: 'INCLUDE_STEPNR_IN_FILENAME',
        addsDate: 'INCLUDE_DATE_IN_FILENAME',
        addsTime: 'INCLUDE_TIME_IN_FILENAME',
        usesTimeMask: 'SPECIFY_DATE_TIME_FORMAT',
        timeMask: 'DATE_TIME_FORMAT',
      }),
      waitsForRow: flag('do_not_open_newfile_init', {
        label: 'Wait for first row before creating file',
        inject: 'WAIT_FOR_FIRST_ROW',
      }),
      splitEvery: integer('splitevery', {
        label: 'Split every ... data rows',
        default: 0,
        inject: 'SPLIT_EVERY_DATA_ROWS',
      }),
      ifFileExists: choice('if_file_exists', ['reuse', 'new'], {
        label: 'If output file exists',
        inject: 'IF_OUTPUT_FILE_EXISTS',
        choiceLabels: { reuse: 'Write into it', new: 'Replace it' },
      }),
      ifSheetExists: choice('if_sheet_exists', ['reuse', 'new'], {
        label: 'If sheet exists in output file',
        inject: 'IF_SHEET_EXISTS_IN_OUTPUT',
        choiceLabels: { reuse: 'Write into it', new: 'Replace it' },
      }),
      sheet: expanded('sheetname', {
        label: 'Sheet name (max. 31 characters)',
        default: 'Sheet1',
        inject: 'SHEET_NAME',
      }),
      fitsColumns: flag('autosizecolums', { label: 'Auto size columns', inject: 'AUTO_SIZE_COLUMNS' }),
      streams: flag('stream_data', {
        label: 'Stream XLSX data',
        inject: 'STREAM_XSLX_DATA',
        about: 'It has no effect, because an .xlsx file is always streamed.',
      }),
      password: onlyIf(
        flag('protect_sheet', { label: 'Protect sheet? (XLS format only)', inject: 'PROTECT_SHEET' }),
        secret('password', { label: 'Password', inject: 'PASSWORD' }),
      ),
    },
    { label: 'File' },
  ),
  template: group(
    'template',
    {
      file: onlyIf(
        flag('enabled', { label: 'Use template when creating new files', inject: 'USE_TEMPLATE_FOR_NEW_FILES' }),
        required(path('filename', { label: 'Template file', decidesSupport: true, inject: 'TEMPLATE_FILE' })),
      ),
      sheet: onlyIf(
        flag('sheet_enabled', {
          label: 'Use template when creating new sheets',
          inject: 'USE_TEMPLATE_FOR_NEW_SHEETS',
        }),
        expanded('sheetname', { label: 'Template sheet', decidesSupport: true, inject: 'TEMPLATE_SHEET' }),
      ),
      isHidden: flag('hidden', { label: 'Hide Template Sheet', inject: 'HIDE_TEMPLATE_SHEET' }),
    },
    { label: 'Template' },
  ),
  hasHeader: flag('header', { label: 'Write Header', inject: 'WRITE_HEADER' }),
  hasFooter: flag('footer', { label: 'Write Footer', inject: 'WRITE_FOOTER' }),
  startingCell: expanded('startingCell', { label: 'Start writing at cell', inject: 'START_WRITING_AT_CELL' }),
  method: choice('rowWritingMethod', ['overwrite', 'push'], {
    label: 'When writing rows',
    inject: 'WHEN_WRITING_ROWS',
    about: '`overwrite` replaces the existing cells, and `push` moves them down.',
    choiceLabels: { overwrite: 'Overwrite the cells', push: 'Move the cells down' },
  }),
  appends: flag('appendLines', {
    label: 'Start writing at end of sheet (appending lines)',
    inject: 'START_WRITING_AT_SHEET_END',
  }),
  appendOffset: integer('appendOffset', { label: 'Offset by ... rows', default: 0, inject: 'OFFSET_BY_ROWS' }),
  appendEmpty: integer('appendEmpty', {
    label: 'Begin by writing ... empty lines',
    default: 0,
    inject: 'BEGIN_BY_WRITING_EMPTY_LINES',
  }),
  appendOmitsHeader: flag('appendOmitHeader', { label: 'Omit header', inject: 'OMIT_HEADER' }),
  activates: flag('makeSheetActive', { label: 'Make this the active sheet', inject: 'MAKE_SHEET_ACTIVE' }),
  keepsStyles: flag('leaveExistingStylesUnchanged', {
    label: 'Leave styles of existing cells unchanged',
    inject: 'LEAVE_STYLES_UNCHANGED',
  }),
  recalculates: flag('forceFormulaRecalculation', {
    label: 'Force formula recalculation',
    inject: 'FORCE_FORMULA_RECALC',
    about: 'Removes the saved values of the formulas in an .xlsx file, so that Excel calculates them again.',
  }),
  addsToResult: flag('add_to_result_filenames', {
    label: 'Add filenames to result',
    default: true,
    inject: 'ADD_FILENAMES_TO_RESULT',
  }),
  fields: list('fields/field', fieldSettings, {
    label: 'Fields',
    about: 'If the list is empty, all fields are written.',
    getFields: inputNames,
  }),
};

type Settings = SettingsOf<typeof settings>;

const isXlsx = ({ file }: Settings): boolean => file.extension.toLowerCase() === 'xlsx';

const sheetChoiceOf = ({ file, template, activates }: Settings): SheetChoice => ({
  name: sheetNameOf(file.sheet),
  replaces: file.ifSheetExists === 'new',
  template: template.sheet,
  hidesTemplate: template.sheet !== undefined && template.isHidden,
  activates,
  password: file.password,
});

type WrittenField = Partial<SettingsOf<typeof fieldSettings>> & { name: string };

function writerOf(column: Column, { isFormula }: WrittenField): (row: Row) => WrittenCell {
  const write = cellWriter(column, true);
  if (!isFormula) return write;
  return (row) => {
    const cell = write(row);
    return typeof cell === 'string' ? { formula: cell } : cell;
  };
}

export default defineStep({
  type: 'TypeExitExcelWriterStep',
  name: 'Microsoft Excel writer',
  kind: 'sink',
  summary: 'Writes rows into a sheet of a new or existing .xlsx or .xls workbook. An .xlsx file is always streamed.',
  differences: [
    'Formulas are not calculated until Excel opens the file. Until then, existing formulas keep their old values and new ones have none.',
    LARGE_NUMBERS_DIFFERENCE,
    'A null empties the cell that it overwrites. Kettle leaves the old value there.',
    'A value replaces the formula of the cell that it overwrites, unless the cell is in an array formula that is only partly overwritten. Kettle always keeps the formula, and changes only its saved result.',
    'Columns are sized by their longest text, not by their font.',
    'Pushing rows down in an .xls workbook that has formulas is an error, and so is copying a template sheet that holds a table.',
    'Two steps that write one workbook at the same time are an error.',
  ],
  settings,
  flow: ({ fields }) => readsListedOrAll(fields),
  effects: ({ file, template }) => workbookEffects(file, template.file),
  verify(settings) {
    if (!isXlsx(settings) && settings.fields.some(({ isFormula }) => isFormula))
      throw new UnsupportedError('The setting "formula" in an .xls workbook', 'Write .xlsx instead.');
  },
  async check({ settings, cannotVerify, dependsOn, fileAt, files }) {
    const { file, template, appends, startingCell, fields } = settings;
    requireSheetName(sheetNameOf(file.sheet));
    for (const cell of [startingCell, ...fields.map(({ styleCell }) => styleCell)]) if (cell) parseCellReference(cell);
    const pushesInXls = settings.method === 'push' && !appends && !isXlsx(settings);
    if (pushesInXls || settings.fields.some(({ isFormula }) => isFormula)) dependsOn(file.extension);

    if (template.file === undefined) {
      if (file.ifFileExists === 'reuse' && (pushesInXls || (template.sheet !== undefined && isXlsx(settings))))
        cannotVerify('The existing workbook that it edits');
      return;
    }

    const base = fileAt(template.file, 'template');
    if (!base) return;
    dependsOn(template.sheet ?? '');
    const editor = await openEditor(files, isXlsx(settings), await files.stat(base), sheetChoiceOf(settings));
    editor.close?.();
    if (pushesInXls) editor.refuseShift?.(parseCellReference(settings.startingCell || 'A1').row);
  },
  keepsLazy: true,
  create({ settings, input, step }) {
    const { file, template, appends, keepsStyles, recalculates } = settings;
    const fields: readonly WrittenField[] = settings.fields.length ? settings.fields : input.fields;
    const titles = fields.map(({ name, title }) => title || name);
    const pushes = settings.method === 'push';
    const isFull = (rows: number): boolean => !appends && endsSplit(file, rows);

    return workbookWriter(step, { ...file, isFull }, async (split, hasRows) => {
      requireSheetName(sheetNameOf(file.sheet));
      const columns = hasRows ? fields.map(({ name }) => input.materialized().find(name)) : [];
      const target = workbookPath(file, step, split);
      await step.files.requireFolderOf(target, false);
      const reusesFile = file.ifFileExists === 'reuse' && (await step.files.exists(target));
      let base: InputFile | undefined;
      if (reusesFile) base = await step.files.stat(target);
      else if (template.file !== undefined) base = await step.files.stat(step.files.resolve(template.file));
      const editor = await openEditor(step.files, isXlsx(settings), base, sheetChoiceOf(settings));
      if (settings.addsToResult) step.addResultFile(target);

      const start = parseCellReference(settings.startingCell || 'A1');
      const continuesSheet = reusesFile && editor.isReused;
      let from = start.row;
      if (continuesSheet) from = (appends ? editor.rowCount : start.row) + settings.appendOffset;
      const emptyRows = continuesSheet ? Math.max(0, settings.appendEmpty) : 0;
      const emptyRowsAfter = pushes && !appends ? emptyRows : 0;
      const table = new SheetTable(target, editor, from + emptyRows - emptyRowsAfter, start.column, file.fitsColumns);

      /** The style of a named cell, or else of the cell that is about to be overwritten. */
      async function styleOf(reference: string | undefined, i: number): Promise<number | undefined> {
        if (reference) return editor.styleAt(parseCellReference(reference));
        return pushes ? undefined : editor.styleAt({ row: table.row, column: start.column + i });
      }

      async function writeTitles(): Promise<void> {
        // Without a row, Kettle knows only the fields that are listed.
        const known = hasRows || settings.fields.length ? titles : [];
        table.write(known, await Promise.all(fields.map(({ titleStyleCell }, i) => styleOf(titleStyleCell, i))));
        step.counters.output++;
      }
      if (settings.hasHeader && !(continuesSheet && settings.appendOmitsHeader)) await writeTitles();

      const styles: (number | undefined)[] = [];
      for (const i of columns.keys()) {
        const model = await styleOf(fields[i].styleCell, i);
        const { format } = fields[i];
        styles.push(format ? editor.style(model, { format }) : model);
      }
      const writers = columns.map((column, i) => writerOf(column, fields[i]));
      return {
        table,
        write: (row) =>
          table.write(
            writers.map((write) => write(row)),
            styles,
          ),
        async finish() {
          if (settings.hasFooter) await writeTitles();
          const shift = pushes ? { from, count: table.row - from + emptyRowsAfter } : undefined;
          await table.save(step, { keepsStyles, recalculates, shift });
        },
      };
    });
  },
});
