import { defineStep, fieldName, flag, list, newField, usedIf } from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { readsListedOrAll } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { changeDetector, columnsOrAll, counterField } from '../shared/rows/columns.js';
import { duplicateRejecter, duplicateSettings } from '../shared/rows/duplicates.js';

export default defineStep({
  type: 'Unique',
  name: 'Unique rows',
  kind: 'transform',
  traits: ['restarts with each batch', 'has independent copies'],
  summary: 'Keeps only the first of consecutive rows with the same keys. The input should be sorted on those keys.',
  settings: {
    keys: list(
      'fields/field',
      {
        name: fieldName('name', { label: 'Fieldname' }),
        ignoresCase: flag('case_insensitive', { label: 'Ignore case', default: true }),
      },
      {
        label: 'Fields to compare on',
        about: 'If no field is listed, whole rows are compared.',
        getFields: inputNames,
      },
    ),
    counts: flag('count_rows', { label: 'Add counter to output' }),
    countField: usedIf(
      ({ counts }: { counts: boolean }) => counts,
      newField('count_field', { label: 'Counter field' }),
    ),
    ...duplicateSettings,
  },
  flow: ({ keys }) => ({ ...readsListedOrAll(keys), decides: 'reads' }),
  keepsLazy: true,
  layout({ settings, input }) {
    const marked = settings.keys.reduce(
      (layout, key) => layout.change(key.name, (field) => ({ ...field, caseInsensitive: key.ignoresCase })),
      input,
    );
    return settings.counts ? marked.add(counterField(settings.countField)) : marked;
  },
  create({ settings, input, output, step }) {
    const startsGroup = changeDetector(columnsOrAll(output, settings.keys).filter(({ index }) => index < input.size));
    const reject = duplicateRejecter(step, settings, 'UNR001');
    let first: Row | undefined;
    let count = 0;

    function endGroup(): void {
      if (settings.counts) first?.push(count);
      if (first) step.put(first);
    }

    return {
      row(row) {
        if (startsGroup(row) || !first) {
          endGroup();
          first = row;
          count = 0;
        } else {
          reject?.(row);
        }
        count++;
      },
      end: endGroup,
    };
  },
});
