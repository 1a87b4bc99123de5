import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

/** A field is 'name' or 'name:Type'. */
export const declared = (fields) => ({
  field: fields.map((each) => ({ name: each.split(':')[0], type: each.split(':')[1] ?? 'String' })),
});

const dialect = { separator: ';', enclosure: '"', header: true };

/** Reads in.txt. */
export const csvInput = (fields, settings = {}) => ({
  name: 'read',
  type: 'CsvInput',
  filename: '${DIR}/in.txt',
  newline_possible: false,
  fields: declared(fields),
  ...dialect,
  ...settings,
});

/** Reads in.txt. */
export const textInput = (fields, { file = {}, ...settings }: Record<string, unknown> = {}) => ({
  name: 'read',
  type: 'TextFileInput',
  file: { name: '${DIR}/in.txt', type: 'CSV', ...(file as object) },
  fields: declared(fields),
  ...dialect,
  ...settings,
});

/** Writes out.txt. */
export const textOutput = ({ file = {}, ...settings }: Record<string, unknown> = {}) => ({
  name: 'write',
  type: 'TextFileOutput',
  file: { name: '${DIR}/out.txt', ...(file as object) },
  enclosure_fix_disabled: false,
  ...dialect,
  ...settings,
});

export function zipOf(entries: Record<string, string>) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(entries)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}
