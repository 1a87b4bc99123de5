import {
  asOutput,
  choice,
  expanded,
  fieldName,
  flag,
  group,
  infoStep,
  integer,
  list,
  newField,
  onlyIf,
  path,
  required,
  text,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { fieldSettings, injectable, localeForm, trimSetting } from '../field-settings.js';
import { fileFieldSettings, fileInjectionKeys, fileList } from '../input-files.js';
import { fieldInjectionKeys } from './delimited-input.js';

const cellSettings = {
  ...injectable({ ...fieldSettings, name: newField('name'), trim: trimSetting }, fieldInjectionKeys),
  position: integer('position', { inject: 'FIELD_POSITION' }),
  nullIf: text('nullif', { inject: 'FIELD_NULL_STRING' }),
  ifNull: text('ifnull', { inject: 'FIELD_IF_NULL' }),
  repeats: flag('repeat', { inject: 'FIELD_REPEAT', about: 'A null takes the last value above it.' }),
};

const filterText: Setting<string> = {
  ...text('filter_string', { inject: 'FILTER_STRING', about: 'Plain, or in base64 after `Base64: `.' }),
  read(node, scope) {
    const written = text('filter_string').read(node, scope);
    return scope.variables.expand(
      written.startsWith('Base64: ') ? Buffer.from(written.slice(8), 'base64').toString() : written,
    );
  },
};

const filterSettings = {
  text: filterText,
  position: integer('filter_position', { inject: 'FILTER_POSITION' }),
  endsFile: flag('filter_is_last_line', { inject: 'FILTER_LAST_LINE' }),
  isPositive: flag('filter_is_positive', { inject: 'FILTER_POSITIVE' }),
};

/** A number of lines that counts only while a flag is on. */
const lineCount = (flagTag: string, flagKey: string, tag: string, key: string): Setting<number | undefined> =>
  onlyIf(flag(flagTag, { inject: flagKey }), integer(tag, { default: 1, inject: key }));

export const inputSettings = {
  files: fileList(fileInjectionKeys),
  namesFrom: onlyIf(
    flag('accept_filenames', { inject: 'ACCEPT_FILE_NAMES' }),
    group('', {
      step: infoStep('accept_stepname', { inject: 'ACCEPT_FILE_STEP' }),
      field: required(fieldName('accept_field', { inject: 'ACCEPT_FILE_FIELD' })),
      passesFields: flag('passing_through_fields', { inject: 'PASS_THROUGH_FIELDS' }),
    }),
  ),
  addsToResult: flag('add_to_result_filenames', { default: true, inject: 'ADD_FILES_TO_RESULT' }),
  fileType: choice('file/type', ['Fixed', 'CSV'], { otherwise: 'Fixed', inject: 'FILE_TYPE' }),
  compression: choice('file/compression', ['', 'None', 'GZip', 'Zip'], { inject: 'COMPRESSION_TYPE' }),
  isZipped: flag('file/zipped', { about: 'How old files ask for Zip compression.' }),
  encoding: text('encoding', { inject: 'ENCODING' }),
  lineEnd: choice('format', ['mixed', 'DOS', 'Unix'], { otherwise: 'mixed', inject: 'FILE_FORMAT' }),
  unit: choice('length', ['Characters', 'Bytes'], { otherwise: 'Bytes', inject: 'LENGTH' }),
  separator: expanded('separator', { inject: 'SEPARATOR' }),
  enclosure: expanded('enclosure', { inject: 'ENCLOSURE' }),
  escape: expanded('escapechar', { inject: 'ESCAPE_CHAR' }),
  hasHeader: flag('header', { inject: 'HEADER_PRESENT' }),
  headerLines: integer('nr_headerlines', { default: 1, inject: 'NR_HEADER_LINES' }),
  footerLines: lineCount('footer', 'HAS_FOOTER', 'nr_footerlines', 'NR_FOOTER_LINES'),
  wraps: lineCount('line_wrapped', 'HAS_WRAPPED_LINES', 'nr_wraps', 'NR_WRAPS'),
  pageLines: lineCount('layout_paged', 'HAS_PAGED_LAYOUT', 'nr_lines_per_page', 'NR_LINES_PER_PAGE'),
  documentHeaderLines: integer('nr_lines_doc_header', { default: 1, inject: 'NR_DOC_HEADER_LINES' }),
  skipsEmptyLines: flag('noempty', { default: true, inject: 'NO_EMPTY_LINES' }),
  filters: list('filters/filter', filterSettings),
  oldFilter: group('', {
    marker: text('filter', { about: 'Set in old files, which have one filter, beside the other settings.' }),
    text: expanded('filter_string'),
    position: integer('filter_position'),
    endsFile: flag('filter_is_last_line'),
    isPositive: flag('filter_is_positive'),
  }),
  limit: integer('limit', { default: 0, inject: 'ROW_LIMIT', about: 'Counts header lines as well as rows.' }),
  lenientDates: flag('date_format_lenient', { default: true, inject: 'DATE_FORMAT_LENIENT' }),
  dateLocale: text('date_format_locale', { expects: localeForm, inject: 'DATE_FORMAT_LOCALE' }),
  fields: list('fields/field', cellSettings),
  fileNameField: onlyIf(
    flag('include', { inject: 'INCLUDE_FILENAME' }),
    newField('include_field', { inject: 'FILENAME_FIELD' }),
  ),
  rowNumberField: onlyIf(
    flag('rownum', { inject: 'INCLUDE_ROW_NUMBER' }),
    newField('rownum_field', { inject: 'ROW_NUMBER_FIELD' }),
  ),
  numbersByFile: flag('rownumByFile', { inject: 'ROW_NUMBER_BY_FILE' }),
  fileFields: group(
    '',
    injectable(fileFieldSettings, {
      shortName: 'FILE_SHORT_FILE_FIELDNAME',
      extension: 'FILE_EXTENSION_FIELDNAME',
      folder: 'FILE_PATH_FIELDNAME',
      size: 'FILE_SIZE_FIELDNAME',
      isHidden: 'FILE_HIDDEN_FIELDNAME',
      modified: 'FILE_LAST_MODIFICATION_FIELDNAME',
      url: 'FILE_URI_FIELDNAME',
      rootUrl: 'FILE_ROOT_URI_FIELDNAME',
    }),
  ),
  ignoredErrors: onlyIf(
    flag('error_ignored', { inject: 'IGNORE_ERRORS' }),
    group('', {
      skipsLine: flag('error_line_skipped', { inject: 'ERROR_LINES_SKIPPED' }),
      skipsBadFiles: flag('skip_bad_files', { inject: 'SKIP_BAD_FILES' }),
      countField: newField('error_count_field', { inject: 'ERROR_COUNT_FIELD' }),
      namesField: newField('error_fields_field', { inject: 'ERROR_FIELDS_FIELD' }),
      textField: newField('error_text_field', { inject: 'ERROR_TEXT_FIELD' }),
      missingFolder: asOutput(
        path('error_line_files_destination_directory', {
          inject: 'ERROR_FILES_TARGET_DIR',
          about: 'Gets a note for each required file that is lacking.',
        }),
      ),
      missingExtension: text('error_line_files_extension', { inject: 'ERROR_FILES_EXTENTION' }),
      linesFolder: asOutput(
        path('line_number_files_destination_directory', {
          inject: 'LINE_NR_FILES_TARGET_DIR',
          about: 'Gets the numbers of the bad lines of each file, from 0, without empty and filtered lines.',
        }),
      ),
      linesExtension: text('line_number_files_extension', { inject: 'LINE_NR_FILES_EXTENTION' }),
    }),
  ),
  badFileField: expanded('file_error_field', { inject: 'FILE_ERROR_FIELD' }),
  badFileMessageField: expanded('file_error_message_field', { inject: 'FILE_ERROR_MESSAGE_FIELD' }),
};

export type InputSettings = SettingsOf<typeof inputSettings>;
export type CellSettings = SettingsOf<typeof cellSettings>;
export type LineFilter = SettingsOf<typeof filterSettings>;

/** Kettle has two such steps, which read the same settings a little differently. */
export type Edition = 'old' | 'new';

export const filtersOf = ({ oldFilter, filters }: InputSettings): LineFilter[] =>
  oldFilter.marker ? [oldFilter] : filters;
