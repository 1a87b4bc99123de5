import {
  asOutput,
  choice,
  defineStep,
  expanded,
  flag,
  group,
  integer,
  list,
  newField,
  path,
  secret,
  text,
  usedIf,
  type Setting,
} from '../../sdk/index.js';
import { cellReader, checkCellType } from '../../formats/excel/cell-values.js';
import { columnName, type SheetRow, type WorkbookReader } from '../../formats/excel/cells.js';
import { openWorkbook } from '../../formats/excel/open-workbook.js';
import { fileNameOf, type InputFile } from '../../io/file-system/input-file.js';
import { requireListed } from '../../io/file-system/listing.js';
import { isNull } from '../../values/convert.js';
import { messageOf } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { ValueError, type Row } from '../../values/value.js';
import { namesFromStep, readingFile } from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { ErrorFiles, writesErrorFiles } from '../shared/error-files.js';
import { declaredField, injectable } from '../shared/field-settings.js';
import { countField, fileFields, fileFieldSettings, fileValues, textField } from '../shared/file-fields.js';
import { fieldTags } from '../shared/get-fields.js';
import {
  addReadFile,
  fileInjectionKeys,
  fileList,
  filesNamedBy,
  readerFlow,
  readsFiles,
  requireNamedFile,
  rowLimitSetting,
} from '../shared/input-files.js';

const errorOutput = (setting: Setting<string>): Setting<string> =>
  usedIf(({ ignoresErrors }: { ignoresErrors: boolean }) => ignoresErrors, asOutput(setting));

export default defineStep({
  type: 'ExcelInput',
  name: 'Microsoft Excel input',
  kind: 'source',
  summary: 'Reads rows from .xlsx, .xls and .ods workbooks. An .xlsx file is streamed.',
  differences: [
    'A date cell keeps its time also within hours of a change of the clocks. Kettle shifts it there, often to the day before.',
    'The type of workbook and its encoding are detected from the file, not taken from the settings.',
    'A number cell in a Date field is parsed with the mask, so 20240229 with `yyyyMMdd` is 29 February 2024.',
    'With strict types, a formula has the type of its saved value.',
    'A whole number past 2^53 in an .xlsx file keeps its digits, and one that is too large for an Integer field is an error.',
    'A step without the `noempty` tag stops at an empty row only if "Stop on empty row" is on.',
    'Blank cells never shift the columns after them.',
  ],
  settings: {
    files: fileList(fileInjectionKeys),
    namesFrom: namesFromStep,
    engine: choice('spreadsheet_type', ['JXL', 'POI', 'SAX_POI', 'ODS'], {
      label: 'Spread sheet type (engine)',
      otherwise: 'JXL',
      inject: 'SPREADSHEET_TYPE',
      about: 'With POI, sheet names match in any case. With JXL, times in an .xls file are rounded to seconds.',
      choiceLabels: {
        JXL: 'Excel 97-2003 (JXL)',
        POI: 'Excel 2007 and later (POI)',
        SAX_POI: 'Excel 2007 and later, streamed (POI)',
        ODS: 'OpenDocument',
      },
    }),
    password: secret('password', { label: 'Password' }),
    sheets: list(
      'sheets/sheet',
      {
        name: text('name', { label: 'Sheet name', inject: 'SHEET_NAME' }),
        startRow: integer('startrow', {
          label: 'Start row',
          default: 0,
          inject: 'SHEET_START_ROW',
          about: 'The first row is 0.',
        }),
        startColumn: integer('startcol', {
          label: 'Start column',
          default: 0,
          inject: 'SHEET_START_COL',
          about: 'The first column is 0.',
        }),
      },
      {
        label: 'List of sheets to read',
        about: 'If no sheet is named, all sheets are read.',
        getFields: { from: 'sheet names', name: 'name', sets: { startrow: 0, startcol: 0 } },
      },
    ),
    hasHeader: flag('header', { label: 'Header', about: 'Skips the row at which each sheet starts.' }),
    skipsEmpty: flag('noempty', { label: 'No empty rows', default: true }),
    stopsOnEmpty: flag('stoponempty', { label: 'Stop on empty row' }),
    limit: rowLimitSetting,
    addsToResult: flag('add_to_result_filenames', { label: 'Add filenames to result', default: true }),
    fields: list(
      'fields/field',
      injectable(
        {
          ...readFieldSettings,
          name: newField('name', { label: 'Name' }),
          repeats: flag('repeat', { label: 'Repeat', about: 'An empty cell takes the value of the row before.' }),
        },
        {
          name: 'NAME',
          type: 'TYPE',
          length: 'LENGTH',
          precision: 'PRECISION',
          mask: 'FORMAT',
          currency: 'CURRENCY',
          decimal: 'DECIMAL',
          grouping: 'GROUP',
          repeats: 'REPEAT',
          trim: 'TRIM_TYPE',
        },
      ),
      { label: 'Fields', getFields: { from: 'sheet', ...fieldTags } },
    ),
    isStrict: flag('strict_types', {
      label: 'Strict types',
      about: 'A cell whose type is not that of its field is an error.',
    }),
    ignoresErrors: flag('error_ignored', { label: 'Ignore errors' }),
    skipsBadRows: usedIf(
      ({ ignoresErrors }: { ignoresErrors: boolean }) => ignoresErrors,
      flag('error_line_skipped', { label: 'Skip error lines' }),
    ),
    rowNumbersFolder: errorOutput(
      path('line_number_files_destination_directory', {
        label: 'Failing line numbers files directory',
        about: 'This folder gets the numbers of the bad rows, in one file for each sheet.',
      }),
    ),
    rowNumbersExtension: errorOutput(expanded('line_number_files_extension', { label: 'Extension' })),
    missingFilesFolder: errorOutput(
      path('error_line_files_destination_directory', {
        label: 'Error files directory',
        about: 'This folder gets a note for each required file that cannot be read.',
      }),
    ),
    missingFilesExtension: errorOutput(expanded('error_line_files_extension', { label: 'Extension' })),
    fileNameField: newField('filefield', { label: 'Full filename field' }),
    sheetField: newField('sheetfield', { label: 'Sheetname field' }),
    sheetRowField: newField('sheetrownumfield', { label: 'Sheet row nr field' }),
    rowNumberField: newField('rownumfield', { label: 'Row nr written field' }),
    additional: group('', fileFieldSettings, { label: 'Additional output fields' }),
  },
  flow: ({ fields, namesFrom }) => readerFlow(fields, namesFrom?.field, false),
  effects: ({ files, namesFrom, ignoresErrors, rowNumbersFolder, missingFilesFolder }) => [
    ...readsFiles(files, namesFrom !== undefined),
    ...(ignoresErrors ? writesErrorFiles(rowNumbersFolder, missingFilesFolder) : []),
  ],
  verify({ fields }) {
    if (!fields.length) throw new Error('No fields are declared.');
  },
  check({ settings }) {
    if (!settings.namesFrom) requireNamedFile(settings.files);
  },
  async start({ settings, step }) {
    const listed = await step.files.listFiles(settings.namesFrom ? [] : settings.files);
    if (!listed.files.length) requireListed(listed);
    return listed;
  },
  layout: ({ settings }) =>
    Layout.empty.add(
      ...settings.fields.map((each) => declaredField(each)),
      ...textField(settings.fileNameField, 250),
      ...textField(settings.sheetField, 250),
      ...countField(settings.sheetRowField),
      ...countField(settings.rowNumberField),
      ...fileFields(settings.additional),
    ),
  create({ settings, output, started: listed, step }) {
    const { fields, sheets, namesFrom, ignoresErrors } = settings;
    const readers = fields.map((each, i) => cellReader(output.fields[i], each.trim));
    const badRows = new ErrorFiles(step, settings.rowNumbersFolder, settings.rowNumbersExtension, '');

    /** Returns undefined for a row that is skipped because of its errors. */
    function valuesOf(
      { index, cells }: SheetRow,
      { name, startColumn }: (typeof sheets)[number],
      file: InputFile,
    ): Row | undefined {
      const row: Row = [];
      let isBad = false;
      for (let i = 0; i < readers.length; i++) {
        const cell = cells[startColumn + i] ?? null;
        row.push(null);
        if (cell === null) continue;
        try {
          row[i] = readers[i](cell);
          if (settings.isStrict) checkCellType(cell, output.fields[i]);
        } catch (error) {
          const message = `Sheet "${name}", cell ${columnName(startColumn + i)}${index + 1}: ${messageOf(error)}`;
          if (!ignoresErrors || !(error instanceof ValueError)) throw new Error(message, { cause: error });
          step.log.basic(`${file.path}: ${message}`);
          isBad = true;
        }
      }
      if (isBad) badRows.note({ ...file, baseName: `${file.baseName}_${name}` }, String(index + 1));
      return isBad && settings.skipsBadRows ? undefined : row;
    }

    const isAtLimit = (): boolean => settings.limit > 0 && step.counters.input >= settings.limit;

    async function readSheet(book: WorkbookReader, sheet: (typeof sheets)[number], file: InputFile): Promise<void> {
      const fileDetails = fileValues(settings.additional, file);
      const previous: Row = fields.map(() => null);
      function put(sheetRow: SheetRow): void {
        const row = valuesOf(sheetRow, sheet, file);
        if (!row) return;
        for (let i = 0; i < fields.length; i++)
          if (fields[i].repeats) previous[i] = row[i] = isNull(row[i]) ? previous[i] : row[i];
        step.counters.input++;
        if (settings.fileNameField) row.push(fileNameOf(file));
        if (settings.sheetField) row.push(sheet.name);
        if (settings.sheetRowField) row.push(sheetRow.index + 1);
        if (settings.rowNumberField) row.push(step.counters.input);
        for (const value of fileDetails) row.push(value);
        step.put(row);
      }

      let next = settings.hasHeader ? sheet.startRow + 1 : sheet.startRow;
      for await (const rows of book.rows(sheet.name)) {
        await badRows.flush();
        // A workbook leaves out empty rows, so the gaps are filled in.
        for (const found of rows)
          for (; next <= found.index; next++) {
            const sheetRow = next === found.index ? found : { index: next, cells: [] };
            const isEmpty = sheetRow.cells.every((cell) => cell === null || cell === '');
            if (!isEmpty || !settings.skipsEmpty) put(sheetRow);
            if ((isEmpty && settings.stopsOnEmpty) || isAtLimit()) return;
            if (step.isFull) await step.flush();
          }
      }
    }

    const comparable = (name: string): string => (settings.engine === 'POI' ? name.toLowerCase() : name);

    async function readFile(file: InputFile): Promise<void> {
      const book = await openWorkbook(file, { ...settings, onClose: (cleanUp) => step.onClose(cleanUp) });
      if (settings.addsToResult) addReadFile(step, file);
      const readsAll = sheets.length < 2 && !sheets[0]?.name;
      const wanted = readsAll
        ? book.sheetNames.map((name) => ({ startRow: 0, startColumn: 0, ...sheets.at(0), name }))
        : sheets;
      for (const sheet of wanted) {
        const name = book.sheetNames.find((each) => comparable(each) === comparable(sheet.name));
        if (name === undefined) step.log.basic(`${file.path} has no sheet "${sheet.name}".`);
        else if (!isAtLimit()) await readSheet(book, { ...sheet, name }, file);
      }
      await badRows.flush();
    }

    return {
      async run() {
        const files = ignoresErrors ? listed.files : requireListed(listed);
        const missingFiles = new ErrorFiles(step, settings.missingFilesFolder, settings.missingFilesExtension, '');
        for (const file of [...listed.missing, ...listed.inaccessible])
          missingFiles.note(file, `${file.path} could not be read.`);
        await missingFiles.flush();

        if (namesFrom)
          for await (const { file } of filesNamedBy(step, namesFrom.field, step.stream(namesFrom.step)))
            files.push(file);
        for (const file of files) {
          if (isAtLimit()) return;
          await readingFile(file, readFile(file));
        }
      },
    };
  },
});
