import { expanded, flag, usedIf, type SettingsOf, type Step } from '../../../sdk/index.js';
import { namesOf } from '../../../values/names.js';
import type { Row } from '../../../values/value.js';
import { type Names } from '../flows.js';

export const duplicateSettings = {
  rejectsDuplicates: flag('reject_duplicate_row', {
    label: 'Redirect duplicate row',
    about: 'Sends duplicates to the error hop.',
  }),
  errorDescription: usedIf(
    ({ rejectsDuplicates }: { rejectsDuplicates: boolean }) => rejectsDuplicates,
    expanded('error_description', { label: 'Error description' }),
  ),
};

/** Gives a function that sends a duplicate to the error hop, or undefined if the step is not set to do that. */
export function duplicateRejecter(
  step: Step,
  settings: SettingsOf<typeof duplicateSettings> & { keys: Names },
  code: string,
): ((row: Row) => void) | undefined {
  if (!settings.rejectsDuplicates || !step.hasErrorHop) return undefined;
  const fields = namesOf(settings.keys).join(',') || undefined;
  const rejection = { description: settings.errorDescription, fields, code };
  return (row) => step.reject(row, rejection);
}
