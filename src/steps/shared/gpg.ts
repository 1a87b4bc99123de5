// What the PGP steps and entries have in common.
import { requireFile, wholeBytes } from '../../io/file-system/input-file.js';
import { gpgAt, runGpg, type Gpg, type GpgCall } from '../../io/process/gpg.js';
import {
  fieldName,
  newField,
  path,
  required,
  runsProgram,
  type Effect,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { fieldDecoder } from './network/decoding.js';
import { textReader } from './network/fields.js';

export const gpgSetting = required(
  path('gpglocation', {
    label: 'GPG location',
    about: 'The gpg program, which uses the key ring of the user who runs samovar.',
  }),
);

export const gpgDifference =
  'GPG is run without a shell, so a name or passphrase may hold any character. A passphrase does not show in the process list.';

export async function findGpg(location: string, { files, signal }: Pick<Step, 'files' | 'signal'>): Promise<Gpg> {
  const program = files.localPath(location);
  requireFile(await files.stat(program));
  return gpgAt(program, signal);
}

export const gpgStreamSettings = {
  gpg: gpgSetting,
  dataField: required(fieldName('streamfield', { label: 'Data fieldname' })),
  resultField: required(newField('resultfieldname', { label: 'Result fieldname', expands: true })),
};

type Settings = SettingsOf<typeof gpgStreamSettings>;

export const gpgEffects = ({ gpg }: { gpg: string }): Effect[] => [runsProgram(gpg)];

export const withResultField = (input: Layout, { resultField }: Settings): Layout =>
  input.add(field(resultField, 'String'));

/** Makes a handler that gives gpg a row's data, and adds its answer to the row. */
export function gpgHandler(
  { settings, input, started: program, step }: { settings: Settings; input: Layout; started: Gpg; step: Step },
  callFor: (row: Row) => Omit<GpgCall, 'input'>,
): (row: Row) => Promise<Row> {
  const charset = charsetNamed('');
  const decode = fieldDecoder(step, input.size);
  const dataOf = textReader(input, settings.dataField);
  return async (row) => {
    const data = dataOf(row);
    if (!data) throw new Error(`The field "${settings.dataField}" is empty.`);
    const answer = runGpg(program, { ...callFor(row), input: [charset.encode(data)] }, step.signal);
    return [...row, decode(await wholeBytes(answer, "GPG's answer is too large for a field."), charset)];
  };
}
