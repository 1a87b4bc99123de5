import {
  choice,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  list,
  onlyIf,
  required,
  text,
  type SettingsOf,
} from '../../../sdk/index.js';
import { fieldSettings, injectable, trimSetting } from '../field-settings.js';
import { formatTags } from '../get-fields.js';
import { nameUnlessInField, outputNameSettings } from '../output-name.js';
import { servletSetting } from '../servlet.js';
import { compressionOf, compressionSettings } from './compression.js';

const columnSettings = injectable(
  {
    ...fieldSettings,
    name: required(fieldName('name', { label: 'Name' })),
    nullText: text('nullif', { label: 'Null', about: 'The text to write for a null.' }),
    trim: trimSetting,
  },
  {
    name: 'OUTPUT_FIELDNAME',
    type: 'OUTPUT_TYPE',
    mask: 'OUTPUT_FORMAT',
    currency: 'OUTPUT_CURRENCY',
    decimal: 'OUTPUT_DECIMAL',
    grouping: 'OUTPUT_GROUP',
    length: 'OUTPUT_LENGTH',
    precision: 'OUTPUT_PRECISION',
    nullText: 'OUTPUT_NULL',
    trim: 'OUTPUT_TRIM',
  },
);

export const outputSettings = {
  file: group(
    'file',
    injectable(
      { ...outputNameSettings, name: nameUnlessInField },
      {
        name: 'FILENAME',
        extension: 'EXTENSION',
        addsCopyNumber: 'INC_STEPNR_IN_FILENAME',
        addsPartition: 'INC_PARTNR_IN_FILENAME',
        addsDate: 'INC_DATE_IN_FILENAME',
        addsTime: 'INC_TIME_IN_FILENAME',
        usesTimeMask: 'SPECIFY_DATE_FORMAT',
        timeMask: 'DATE_FORMAT',
      },
    ),
    { label: 'File' },
  ),
  nameField: onlyIf(
    flag('fileNameInField', { label: 'Accept file name from field', inject: 'FILENAME_IN_FIELD' }),
    required(fieldName('fileNameField', { label: 'File name field', inject: 'FILENAME_FIELD' })),
  ),
  appends: flag('file/append', {
    label: 'Append',
    inject: 'APPEND',
    about: 'When appending, the header is written only if the file is missing and "Do not create file at start" is on.',
  }),
  createsFolder: flag('create_parent_folder', {
    label: 'Create Parent folder',
    default: true,
    inject: 'CREATE_PARENT_FOLDER',
  }),
  waitsForRows: flag('file/do_not_open_new_file_init', {
    label: 'Do not create file at start',
    inject: 'DO_NOT_CREATE_FILE_AT_STARTUP',
  }),
  addsToResult: flag('file/add_to_result_filenames', {
    label: 'Add filenames to result',
    default: true,
    inject: 'ADD_TO_RESULT',
  }),
  splitEvery: integer('file/splitevery', {
    label: 'Split every ... rows',
    default: 0,
    inject: 'SPLIT_EVERY',
    about: 'The number of lines in each file, header and footer included. With 0, there is one file.',
  }),
  ...compressionSettings('compression', 'COMPRESSION'),
  encoding: text('encoding', { label: 'Encoding', inject: 'ENCODING', holds: 'encoding' }),
  lineEnd: choice('format', ['UNIX', 'DOS', 'CR', 'None'], {
    label: 'Format',
    otherwise: 'UNIX',
    inject: 'FORMAT',
    about: 'The kind of line end.',
    choiceLabels: { UNIX: 'LF (Unix)', DOS: 'CR+LF (Windows)', None: 'No line end' },
  }),
  separator: expanded('separator', { label: 'Separator', inject: 'SEPARATOR' }),
  enclosure: expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
  alwaysEncloses: flag('enclosure_forced', { label: 'Force the enclosure around fields', inject: 'FORCE_ENCLOSURE' }),
  disablesEnclosureFix: flag('enclosure_fix_disabled', {
    label: 'Disable the enclosure fix',
    default: true,
    inject: 'DISABLE_ENCLOSURE_FIX',
    about: 'When off, a string that holds the separator, the enclosure or a line break is enclosed.',
  }),
  hasHeader: flag('header', { label: 'Header', inject: 'HEADER' }),
  hasFooter: flag('footer', { label: 'Footer', inject: 'FOOTER' }),
  endingLine: expanded('endedLine', { label: 'Add Ending line of file', inject: 'ADD_ENDING_LINE' }),
  pads: flag('file/pad', { label: 'Right pad fields', inject: 'RIGHT_PAD_FIELDS' }),
  ignoresMasks: flag('file/fast_dump', {
    label: 'Fast data dump (no formatting)',
    inject: 'FAST_DATA_DUMP',
    about: 'Writes each value as Java prints it, without masks, trimming or padding.',
  }),
  columns: list('fields/field', columnSettings, {
    label: 'Fields',
    about: 'If the list is empty, all fields are written.',
    getFields: { from: 'input', ...formatTags },
  }),
  servlet: servletSetting('file/servlet_output', 'PASS_TO_SERVLET'),
};

export type OutputSettings = SettingsOf<typeof outputSettings>;

/** The extension of the file on disk, which shows its compression. */
export function fileExtension(settings: OutputSettings): string {
  const { extension } = settings.file;
  const compression = compressionOf(settings);
  if (compression === 'Zip') return 'zip';
  if (compression === 'GZip') return extension ? `${extension}.gz` : 'gz';
  return extension;
}
