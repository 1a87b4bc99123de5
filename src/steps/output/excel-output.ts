import {
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  list,
  onlyIf,
  path,
  required,
  secret,
  text,
} from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';
import { isNumericType, type ValueType } from '../../values/value.js';
import { openEditor } from '../shared/excel/open-editor.js';
import {
  cellWriter,
  endsSplit,
  excelDateFormat,
  LARGE_NUMBERS_DIFFERENCE,
  requireSheetName,
  sheetNameOf,
  SheetTable,
  workbookEffects,
  workbookPath,
  workbookWriter,
} from '../shared/excel/sheet-output.js';
import { headerLookOf, lookSettings, rowLookOf } from '../shared/excel/style-settings.js';
import { injectable } from '../shared/field-settings.js';
import { readsListedOrAll } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { outputNameSettings } from '../shared/output-name.js';
import { without } from '../shared/with-labels.js';

/** The height of a row for which none is set. */
const DEFAULT_HEIGHT = 255;

function formatOf(type: ValueType, mask = ''): string | undefined {
  if (type === 'Date') return excelDateFormat(mask || 'm/d/yy h:mm');
  return isNumericType(type) ? mask.replace('E0', 'E+0') || '###,###.00' : undefined;
}

/** Kettle's library replaces these characters with an at sign. */
const usableName = (sheet: string): string => sheetNameOf(sheet).replace(/[*:?\\]/g, '@');

export default defineStep({
  type: 'ExcelOutput',
  name: 'Microsoft Excel output',
  kind: 'sink',
  summary: 'Writes rows to an .xls workbook.',
  differences: [
    LARGE_NUMBERS_DIFFERENCE,
    'A null that is written as a blank cell never makes the cells below it move up.',
  ],
  settings: {
    file: group(
      'file',
      {
        ...injectable(without(outputNameSettings, 'addsPartition'), {
          name: 'FILENAME',
          extension: 'EXTENSION',
          addsCopyNumber: 'STEP_NR_IN_FILENAME',
          addsDate: 'DATE_IN_FILENAME',
          addsTime: 'TIME_IN_FILENAME',
          usesTimeMask: 'DATE_FORMAT_SPECIFIED',
          timeMask: 'DATE_FORMAT',
        }),
        waitsForRow: flag('do_not_open_newfile_init', {
          label: 'Do not create file at start',
          inject: 'DONT_OPEN_NEW_FILE',
        }),
        createsFolder: flag('create_parent_folder', { label: 'Create Parent folder', inject: 'CREATE_PARENT_FOLDER' }),
        splitEvery: integer('splitevery', { label: 'Split every ... rows', default: 0, inject: 'SPLIT_EVERY' }),
        sheet: expanded('sheetname', { label: 'Sheet name', default: 'Sheet1', inject: 'SHEET_NAME' }),
        fitsColumns: flag('autosizecolums', { label: 'Auto size columns', inject: 'AUTOSIZE_COLUMNS' }),
        nullIsBlank: flag('nullisblank', {
          label: 'Retain NULL values',
          inject: 'NULL_AS_BLANK',
          about: 'A null is written as a blank cell, not as an empty text.',
        }),
        password: onlyIf(
          flag('protect_sheet', { label: 'Protect sheet', inject: 'PROTECT' }),
          secret('password', { label: 'Password', inject: 'PASSWORD' }),
        ),
      },
      { label: 'File' },
    ),
    template: onlyIf(
      flag('template/enabled', { label: 'Use Template', inject: 'TEMPLATE' }),
      required(
        path('template/filename', { label: 'Excel template', decidesSupport: true, inject: 'TEMPLATE_FILENAME' }),
      ),
    ),
    hasHeader: flag('header', {
      label: 'Header',
      inject: 'HEADER_ENABLED',
      about: 'Applies only to a sheet of the template. As in Kettle, a new sheet always gets a header row.',
    }),
    hasFooter: flag('footer', { label: 'Footer', inject: 'FOOTER_ENABLED' }),
    appends: flag('append', { label: 'Append', inject: 'APPEND' }),
    addsToResult: flag('add_to_result_filenames', {
      label: 'Add filenames to result',
      default: true,
      inject: 'FILENAME_TO_RESULT',
    }),
    fields: list(
      'fields/field',
      {
        name: required(fieldName('name', { label: 'Name', inject: 'NAME' })),
        mask: text('format', { label: 'Format', inject: 'FORMAT' }),
      },
      { label: 'Fields', about: 'If the list is empty, all fields are written.', getFields: inputNames },
    ),
    ...lookSettings,
  },
  flow: ({ fields }) => readsListedOrAll(fields),
  effects: ({ file, template }) => workbookEffects(file, template),
  async check({ settings: { file, template }, fileAt, files }) {
    requireSheetName(usableName(file.sheet));
    const base = template && fileAt(template, 'template');
    if (base) await openEditor(files, false, await files.stat(base), { name: file.sheet, template: true });
  },
  keepsLazy: true,
  create({ settings, input, step }) {
    const { file, template, headerLook } = settings;
    const fields = settings.fields.length ? settings.fields : input.names.map((name) => ({ name, mask: '' }));
    const isFull = (rows: number): boolean => endsSplit(file, rows);
    const sheetName = usableName(file.sheet);
    const ifNull = file.nullIsBlank ? null : '';

    return workbookWriter(step, { ...file, isFull }, async (split, hasRows) => {
      requireSheetName(sheetName);
      const columns = hasRows ? fields.map(({ name }) => input.materialized().find(name)) : [];
      const target = workbookPath(file, step, split);
      await step.files.requireFolderOf(target, file.createsFolder);
      const reusesFile = settings.appends && (await step.files.exists(target));
      const basePath = reusesFile ? target : template && step.files.resolve(template);
      const base = basePath ? await step.files.stat(basePath) : undefined;
      const editor = await openEditor(step.files, false, base, {
        name: sheetName,
        template: template ? true : undefined,
        password: file.password,
      });
      if (settings.addsToResult) step.addResultFile(target);

      const table = new SheetTable(target, editor, editor.rowCount, 0, file.fitsColumns);
      const titleStyle = editor.style(undefined, headerLookOf(headerLook));
      const writeTitles = (height?: number): void =>
        table.write(
          namesOf(fields),
          fields.map(() => titleStyle),
          height,
        );
      if (hasRows && (!editor.isReused || (settings.hasHeader && !reusesFile)))
        writeTitles(headerLook.height > 0 && headerLook.height !== DEFAULT_HEIGHT ? headerLook.height : undefined);

      const styles = columns.map(
        ({ field }, i) =>
          (template ? editor.columnStyle?.(i) : undefined) ??
          editor.style(undefined, { ...rowLookOf(settings.rowLook), format: formatOf(field.type, fields[i].mask) }),
      );
      const writers = columns.map((column) => cellWriter(column, false));
      return {
        table,
        write: (row) =>
          table.write(
            writers.map((write) => write(row) ?? ifNull),
            styles,
          ),
        finish() {
          if (settings.hasFooter && hasRows) writeTitles();
          return table.save(step, { keepsStyles: false });
        },
      };
    });
  },
});
