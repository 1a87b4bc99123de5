import { integer, type Step } from '../../sdk/index.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { isHidden, type InputFile } from '../../io/file-system/input-file.js';
import { field, type Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';

export const listingLimitSetting = integer('limit', {
  label: 'Limit',
  default: 0,
  about: 'The most rows to put out. With 0, there is no limit.',
});

export const nameFields = (...names: string[]): Field[] => names.map((name) => field(name, 'String', { length: 500 }));

export const stateFields = (): Field[] => [
  ...['ishidden', 'isreadable', 'iswriteable'].map((name) => field(name, 'Boolean')),
  field('lastmodifiedtime', 'Date'),
];

export const stateValues = async (files: FileSystem, file: InputFile): Promise<Row> => [
  isHidden(file),
  await files.canRead(file),
  await files.canWrite(file),
  file.modified,
];

export const LIMIT_DIFFERENCE = 'A limit of n gives n rows, where Kettle gives one fewer.';

/** Puts out rows up to the limit, with a row number if the settings ask for one. */
export async function sendListing(
  step: Step,
  { limit, rowNumberField }: { limit: number; rowNumberField: string | undefined },
  rows: AsyncIterable<Row>,
): Promise<void> {
  let count = 0;
  for await (const row of rows) {
    count++;
    step.put(rowNumberField ? [...row, count] : row);
    if (count === limit) return;
    if (step.isFull) await step.flush();
  }
}
