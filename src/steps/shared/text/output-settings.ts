import {
  choice,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  list,
  onlyIf,
  refused,
  required,
  text,
  type SettingsOf,
} from '../../../sdk/index.js';
import { fieldSettings, injectable, trimSetting } from '../field-settings.js';
import { nameUnlessInField, outputNameSettings } from '../output-name.js';

const columnSettings = injectable(
  { ...fieldSettings, name: required(fieldName('name')), nullText: text('nullif'), trim: trimSetting },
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
  ),
  nameField: onlyIf(
    flag('fileNameInField', { inject: 'FILENAME_IN_FIELD' }),
    required(fieldName('fileNameField', { inject: 'FILENAME_FIELD' })),
  ),
  appends: flag('file/append', {
    inject: 'APPEND',
    about: 'Only a missing file gets a header, and only if it is not created at the start.',
  }),
  createsFolder: flag('create_parent_folder', { default: true, inject: 'CREATE_PARENT_FOLDER' }),
  waitsForRows: flag('file/do_not_open_new_file_init', { inject: 'DO_NOT_CREATE_FILE_AT_STARTUP' }),
  addsToResult: flag('file/add_to_result_filenames', { default: true, inject: 'ADD_TO_RESULT' }),
  splitEvery: integer('file/splitevery', {
    default: 0,
    inject: 'SPLIT_EVERY',
    about: 'Lines in each file, counting the header and footer.',
  }),
  compression: choice('compression', ['', 'None', 'GZip', 'Zip'], { inject: 'COMPRESSION' }),
  isZipped: flag('file/zipped', { about: 'How old files ask for Zip compression.' }),
  encoding: text('encoding', { inject: 'ENCODING' }),
  lineEnd: choice('format', ['UNIX', 'DOS', 'CR', 'None'], { otherwise: 'UNIX', inject: 'FORMAT' }),
  separator: expanded('separator', { inject: 'SEPARATOR' }),
  enclosure: expanded('enclosure', { inject: 'ENCLOSURE' }),
  alwaysEncloses: flag('enclosure_forced', { inject: 'FORCE_ENCLOSURE' }),
  neverEnclosesAtNeed: flag('enclosure_fix_disabled', {
    default: true,
    inject: 'DISABLE_ENCLOSURE_FIX',
    about: 'When off, a string that holds the separator, the enclosure or a line break is enclosed.',
  }),
  hasHeader: flag('header', { inject: 'HEADER' }),
  hasFooter: flag('footer', { inject: 'FOOTER' }),
  endingLine: expanded('endedLine', { inject: 'ADD_ENDING_LINE' }),
  pads: flag('file/pad', { inject: 'RIGHT_PAD_FIELDS' }),
  ignoresMasks: flag('file/fast_dump', { inject: 'FAST_DATA_DUMP' }),
  columns: list('fields/field', columnSettings),
  toServlet: { ...refused('file/servlet_output', 'writing to a servlet'), inject: 'PASS_TO_SERVLET' },
};

export type OutputSettings = SettingsOf<typeof outputSettings>;
export type ColumnSettings = SettingsOf<typeof columnSettings>;

export const lineEndOf = ({ lineEnd }: OutputSettings): string =>
  ({ UNIX: '\n', DOS: '\r\n', CR: '\r', None: '' })[lineEnd];

export const compressionOf = ({ compression, isZipped }: OutputSettings): 'None' | 'GZip' | 'Zip' =>
  compression || (isZipped ? 'Zip' : 'None');

/** The extension of the file on disk, which shows its compression. */
export function extensionOf(settings: OutputSettings): string {
  const { extension } = settings.file;
  const compression = compressionOf(settings);
  if (compression === 'Zip') return 'zip';
  if (compression === 'GZip') return extension ? `${extension}.gz` : 'gz';
  return extension;
}
