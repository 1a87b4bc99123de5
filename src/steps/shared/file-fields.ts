// The fields that a step may add to the rows it reads: the file's name and details, and the row number.
import { flag, newField, onlyIf, type SettingsOf } from '../../sdk/index.js';
import { extensionOf, folderOf, isHidden, uriOf, type InputFile } from '../../io/file-system/input-file.js';
import { field, type Field } from '../../values/field.js';
import type { Row, Value } from '../../values/value.js';

export const fileNameFieldSetting = onlyIf(
  flag('include', { label: 'Include filename in output' }),
  newField('include_field', { label: 'Filename fieldname', expands: true }),
);

export const rowNumberFieldSetting = onlyIf(
  flag('rownum', { label: 'Include rownum in output' }),
  newField('rownum_field', { label: 'Rownum fieldname', expands: true }),
);

/** An Integer field in a list of its own, which is empty if there is no name. */
export const countField = (name: string | undefined): Field[] =>
  name ? [field(name, 'Integer', { length: 10, precision: 0 })] : [];

/** A String field in a list of its own, which is empty if there is no name. */
export const textField = (name: string | undefined, length = -1): Field[] =>
  name ? [field(name, 'String', { length })] : [];

/** The names of the additional fields that describe the file being read. */
export const fileFieldSettings = {
  shortName: newField('shortFileFieldName', { label: 'Short filename field', expands: true }),
  extension: newField('extensionFieldName', { label: 'Extension field', expands: true }),
  folder: newField('pathFieldName', { label: 'Path field', expands: true }),
  size: newField('sizeFieldName', { label: 'Size field', expands: true }),
  isHidden: newField('hiddenFieldName', { label: 'Is hidden field', expands: true }),
  modified: newField('lastModificationTimeFieldName', { label: 'Last modification field', expands: true }),
  url: newField('uriNameFieldName', { label: 'Uri field', expands: true }),
  rootUrl: newField('rootUriNameFieldName', { label: 'Root uri field', expands: true }),
};

type FileFieldNames = Partial<SettingsOf<typeof fileFieldSettings>>;

const nameField = (name: string): Field => field(name, 'String', { length: 100 });

const fileDetails: [keyof FileFieldNames, (name: string) => Field, (file: InputFile) => Value][] = [
  ['shortName', nameField, (file) => file.baseName],
  ['extension', nameField, extensionOf],
  ['folder', nameField, folderOf],
  ['size', (name) => field(name, 'Integer', { length: 9 }), (file) => file.size],
  ['isHidden', (name) => field(name, 'Boolean'), isHidden],
  ['modified', (name) => field(name, 'Date'), (file) => file.modified],
  ['url', nameField, uriOf],
  ['rootUrl', nameField, (file) => file.rootUrl],
];

/** The additional fields that have a name, in Kettle's order. */
export const fileFields = (names: FileFieldNames): Field[] =>
  fileDetails.flatMap(([key, fieldNamed]) => (names[key] ? [fieldNamed(names[key])] : []));

/** The values of `fileFields`. */
export const fileValues = (names: FileFieldNames, file: InputFile): Row =>
  fileDetails.filter(([key]) => names[key]).map(([, , valueOf]) => valueOf(file));
