import { choice, defineStep, fieldName, integer, list, newField } from '../../sdk/index.js';
import { joined } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { changeDetector, columnsNamed, groupFieldList } from '../shared/rows/columns.js';

export default defineStep({
  type: 'AnalyticQuery',
  name: 'Analytic query',
  kind: 'transform',
  summary: 'Adds values from earlier or later rows of the same group.',
  settings: {
    groupFields: groupFieldList('GROUP_FIELDS'),
    lines: list(
      'fields/field',
      {
        name: newField('aggregate', { label: 'New Field Name', inject: 'OUTPUT.AGGREGATE_FIELD' }),
        subject: fieldName('subject', { label: 'Subject', inject: 'OUTPUT.SUBJECT_FIELD' }),
        direction: choice('type', ['LEAD', 'LAG'], {
          label: 'Type',
          about: 'LEAD takes the value from a later row, and LAG from an earlier one.',
          inject: 'OUTPUT.AGGREGATE_TYPE',
        }),
        distance: integer('valuefield', {
          label: 'N',
          about: 'How many rows away the value is.',
          default: 0,
          inject: 'OUTPUT.VALUE_FIELD',
        }),
      },
      {
        label: 'Analytic Functions',
        getFields: { from: 'input', name: ['aggregate', 'subject'], except: ['group/field'] },
      },
    ),
  },
  flow: ({ groupFields }) => ({ decides: [], chooses: groupFields.map(({ name }) => name) }),
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(...settings.lines.map(({ name, subject }) => ({ ...input.find(subject).field, name }))),
  create({ settings, input, step }) {
    const startsGroup = changeDetector(columnsNamed(input, settings.groupFields));
    const sources = settings.lines.map(({ subject, direction, distance }) => ({
      index: input.find(subject).index,
      offset: direction === 'LAG' ? -distance : distance,
    }));
    const offsets = sources.map(({ offset }) => offset);
    const ahead = Math.max(0, ...offsets);
    const behind = -Math.min(0, ...offsets);

    // A ring buffer of the group's latest rows. The counters say how many of its rows were read and written.
    const window: Row[] = [];
    const size = behind + 1 + ahead;
    let seen = 0;
    let done = 0;

    function putUpTo(end: number): void {
      for (; done < end; done++) {
        const added = sources.map(({ index, offset }) => {
          const at = done + offset;
          return at >= 0 && at < seen ? window[at % size][index] : null;
        });
        step.put(joined(window[done % size], added));
      }
    }

    return {
      row(row) {
        if (startsGroup(row)) {
          putUpTo(seen);
          seen = 0;
          done = 0;
        }
        window[seen++ % size] = row;
        putUpTo(seen - ahead);
      },
      end: () => putUpTo(seen),
    };
  },
});
