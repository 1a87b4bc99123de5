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
  usedIf,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import type { LineFilter } from '../../../formats/lines/line-selector.js';
import { injectable, localeForm, newFieldSettings, trimSetting } from '../field-settings.js';
import { fileFieldSettings } from '../file-fields.js';
import { fieldTags } from '../get-fields.js';
import { fileInjectionKeys, fileList } from '../input-files.js';
import { compressionSettings } from './compression.js';
import { fieldInjectionKeys } from './delimited-input.js';

const cellSettings = {
  ...injectable({ ...newFieldSettings, trim: trimSetting }, fieldInjectionKeys),
  position: integer('position', {
    label: 'Position',
    inject: 'FIELD_POSITION',
    about: 'In a fixed-width file, where the field starts. The first position is 0.',
  }),
  nullIf: text('nullif', { label: 'Null if', inject: 'FIELD_NULL_STRING' }),
  ifNull: text('ifnull', { label: 'Default', inject: 'FIELD_IF_NULL' }),
  repeats: flag('repeat', {
    label: 'Repeat',
    inject: 'FIELD_REPEAT',
    about: 'A null is replaced by the last value above it.',
  }),
};

const filterText: Setting<string> = {
  ...text('filter_string', {
    label: 'Filter string',
    inject: 'FILTER_STRING',
    about: 'The text to look for. It may be written in base64, after `Base64: `.',
  }),
  read(node, scope) {
    const written = text('filter_string').read(node, scope);
    return scope.variables.expand(
      written.startsWith('Base64: ') ? Buffer.from(written.slice(8), 'base64').toString() : written,
    );
  },
};

const filterSettings = {
  text: filterText,
  position: integer('filter_position', {
    label: 'Filter position',
    inject: 'FILTER_POSITION',
    about: 'Where in the line the text must start, counted from 0. With -1, it may be anywhere.',
  }),
  endsFile: flag('filter_is_last_line', { label: 'Stop on filter', inject: 'FILTER_LAST_LINE' }),
  isPositive: flag('filter_is_positive', {
    label: 'Positive match',
    inject: 'FILTER_POSITIVE',
    about: 'Keeps the lines that match, and leaves out the others. When off, the lines that match are left out.',
  }),
};

export const inputSettings = {
  files: fileList(fileInjectionKeys),
  namesFrom: onlyIf(
    flag('accept_filenames', { label: 'Accept filenames from previous step', inject: 'ACCEPT_FILE_NAMES' }),
    group('', {
      step: infoStep('accept_stepname', { label: 'Step to read filenames from', inject: 'ACCEPT_FILE_STEP' }),
      field: required(
        fieldName('accept_field', { label: 'Field in the input to use as filename', inject: 'ACCEPT_FILE_FIELD' }),
      ),
      passesFields: flag('passing_through_fields', {
        label: 'Pass through fields from previous step',
        inject: 'PASS_THROUGH_FIELDS',
      }),
    }),
  ),
  addsToResult: flag('add_to_result_filenames', {
    label: 'Add filenames to result',
    default: true,
    inject: 'ADD_FILES_TO_RESULT',
  }),
  fileType: choice('file/type', ['Fixed', 'CSV'], { label: 'Filetype', otherwise: 'Fixed', inject: 'FILE_TYPE' }),
  ...compressionSettings('file/compression', 'COMPRESSION_TYPE'),
  encoding: text('encoding', { label: 'Encoding', inject: 'ENCODING', holds: 'encoding' }),
  lineEnd: choice('format', ['mixed', 'DOS', 'Unix'], {
    label: 'Format',
    otherwise: 'mixed',
    inject: 'FILE_FORMAT',
    about: 'The kind of line end.',
  }),
  unit: usedIf(
    ({ fileType }: { fileType: string }) => fileType === 'Fixed',
    choice('length', ['Characters', 'Bytes'], {
      label: 'Length',
      otherwise: 'Bytes',
      inject: 'LENGTH',
      about: 'Whether the positions and lengths in a fixed-width file count characters or bytes.',
    }),
  ),
  separator: usedIf(
    ({ fileType }: { fileType: string }) => fileType === 'CSV',
    expanded('separator', { label: 'Separator', inject: 'SEPARATOR' }),
  ),
  enclosure: usedIf(
    ({ fileType }: { fileType: string }) => fileType === 'CSV',
    expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
  ),
  escape: usedIf(
    ({ fileType }: { fileType: string }) => fileType === 'CSV',
    expanded('escapechar', { label: 'Escape', inject: 'ESCAPE_CHAR' }),
  ),
  hasHeader: flag('header', { label: 'Header', inject: 'HEADER_PRESENT' }),
  headerLines: usedIf(
    ({ hasHeader }: { hasHeader: boolean }) => hasHeader,
    integer('nr_headerlines', { label: 'Number of header lines', default: 1, inject: 'NR_HEADER_LINES' }),
  ),
  footerLines: onlyIf(
    flag('footer', { label: 'Footer', inject: 'HAS_FOOTER' }),
    integer('nr_footerlines', { label: 'Number of footer lines', default: 1, inject: 'NR_FOOTER_LINES' }),
  ),
  wraps: onlyIf(
    flag('line_wrapped', { label: 'Wrapped lines', inject: 'HAS_WRAPPED_LINES' }),
    integer('nr_wraps', { label: 'Number of times wrapped', default: 1, inject: 'NR_WRAPS' }),
  ),
  pageLines: onlyIf(
    flag('layout_paged', { label: 'Paged layout (printout)', inject: 'HAS_PAGED_LAYOUT' }),
    integer('nr_lines_per_page', { label: 'Number of lines per page', default: 1, inject: 'NR_LINES_PER_PAGE' }),
  ),
  documentHeaderLines: usedIf(
    ({ pageLines }: { pageLines?: unknown }) => pageLines !== undefined,
    integer('nr_lines_doc_header', {
      label: 'Document header lines',
      default: 1,
      inject: 'NR_DOC_HEADER_LINES',
    }),
  ),
  skipsEmptyLines: flag('noempty', { label: 'No empty rows', default: true, inject: 'NO_EMPTY_LINES' }),
  filters: list('filters/filter', filterSettings, { label: 'Filters' }),
  oldFilter: group('', {
    marker: text('filter', {
      label: 'Old-style filter',
      about: 'Old files set this. They have only one filter, whose tags are beside the other settings.',
      isLegacy: true,
    }),
    text: expanded('filter_string', { label: 'Filter string', isLegacy: true }),
    position: integer('filter_position', { label: 'Filter position', isLegacy: true }),
    endsFile: flag('filter_is_last_line', { label: 'Stop on filter', isLegacy: true }),
    isPositive: flag('filter_is_positive', { label: 'Positive match', isLegacy: true }),
  }),
  limit: integer('limit', {
    label: 'Limit',
    default: 0,
    inject: 'ROW_LIMIT',
    about: 'The most lines to read, header lines included. With 0, there is no limit.',
  }),
  lenientDates: flag('date_format_lenient', {
    label: 'Be lenient when parsing dates',
    default: true,
    inject: 'DATE_FORMAT_LENIENT',
  }),
  dateLocale: text('date_format_locale', {
    label: 'The date format Locale',
    expects: localeForm,
    inject: 'DATE_FORMAT_LOCALE',
  }),
  fields: list('fields/field', cellSettings, {
    label: 'Fields',
    getFields: { from: 'text file', ...fieldTags, trim: 'trim_type', position: 'position' },
  }),
  fileNameField: onlyIf(
    flag('include', { label: 'Include filename in output', inject: 'INCLUDE_FILENAME' }),
    newField('include_field', { label: 'Filename fieldname', inject: 'FILENAME_FIELD' }),
  ),
  rowNumberField: onlyIf(
    flag('rownum', { label: 'Rownum in output', inject: 'INCLUDE_ROW_NUMBER' }),
    newField('rownum_field', { label: 'Rownum fieldname', inject: 'ROW_NUMBER_FIELD' }),
  ),
  numbersByFile: usedIf(
    ({ rowNumberField }: { rowNumberField?: unknown }) => rowNumberField !== undefined,
    flag('rownumByFile', { label: 'Rownum by file', inject: 'ROW_NUMBER_BY_FILE' }),
  ),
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
    { label: 'Additional output fields' },
  ),
  ignoredErrors: onlyIf(
    flag('error_ignored', { label: 'Ignore errors', inject: 'IGNORE_ERRORS' }),
    group('', {
      skipsLine: flag('error_line_skipped', { label: 'Skip error lines', inject: 'ERROR_LINES_SKIPPED' }),
      skipsBadFiles: flag('skip_bad_files', { label: 'Skip error files', inject: 'SKIP_BAD_FILES' }),
      countField: newField('error_count_field', { label: 'Error count fieldname', inject: 'ERROR_COUNT_FIELD' }),
      namesField: newField('error_fields_field', { label: 'Error fields fieldname', inject: 'ERROR_FIELDS_FIELD' }),
      textField: newField('error_text_field', { label: 'Error text fieldname', inject: 'ERROR_TEXT_FIELD' }),
      missingFolder: asOutput(
        path('error_line_files_destination_directory', {
          label: 'Error files directory',
          inject: 'ERROR_FILES_TARGET_DIR',
          about: 'This folder gets a note for each required file that cannot be read.',
        }),
      ),
      missingExtension: text('error_line_files_extension', { label: 'Extension', inject: 'ERROR_FILES_EXTENTION' }),
      linesFolder: asOutput(
        path('line_number_files_destination_directory', {
          label: 'Failing line numbers files directory',
          inject: 'LINE_NR_FILES_TARGET_DIR',
          about:
            "This folder gets the numbers of each file's bad lines. They count from 0, and leave out empty and filtered lines.",
        }),
      ),
      linesExtension: text('line_number_files_extension', { label: 'Extension', inject: 'LINE_NR_FILES_EXTENTION' }),
    }),
  ),
  badFileField: expanded('file_error_field', {
    label: 'Error file field name',
    inject: 'FILE_ERROR_FIELD',
    about: 'On the error hop, this field names a file that cannot be opened.',
    names: 'new field',
  }),
  badFileMessageField: expanded('file_error_message_field', {
    label: 'File error message field name',
    inject: 'FILE_ERROR_MESSAGE_FIELD',
    about: 'On the error hop, this field says why the file cannot be opened.',
    names: 'new field',
  }),
};

export type InputSettings = SettingsOf<typeof inputSettings>;
export type CellSettings = SettingsOf<typeof cellSettings>;

/** Kettle has an old and a new Text file input, which treat the same settings a little differently. */
export type Edition = 'old' | 'new';

export const filtersOf = ({ oldFilter, filters }: InputSettings): LineFilter[] =>
  oldFilter.marker ? [oldFilter] : filters;
