import { constants } from 'node:fs';
import type { Step } from '../../../sdk/index.js';
import { isAccessible, isHidden, type InputFile } from '../../../io/input-file.js';
import { field, type Field } from '../../../values/field.js';
import type { Row } from '../../../values/value.js';

export const nameFields = (...names: string[]): Field[] => names.map((name) => field(name, 'String', { length: 500 }));

export const stateFields = (): Field[] => [
  ...['ishidden', 'isreadable', 'iswriteable'].map((name) => field(name, 'Boolean')),
  field('lastmodifiedtime', 'Date'),
];

export const stateValues = (file: InputFile): Row => [
  isHidden(file),
  isAccessible(file),
  !file.archive && isAccessible(file, constants.W_OK),
  file.modified,
];

export const LIMIT_DIFFERENCE = 'A limit of n gives n rows, where Kettle gives one fewer.';

/** Puts out the rows, numbered if that is asked, up to the limit. */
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
