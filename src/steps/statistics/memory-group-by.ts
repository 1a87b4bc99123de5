import type { Variables } from '../../project/variables.js';
import { defineStep } from '../../sdk/index.js';
import type { Field } from '../../values/field.js';
import { Layout, nullRow } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { isYes } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { madeFromSubjects } from '../shared/flows.js';
import { groupEncoder, type GroupChunk } from '../shared/grouping/group-chunk.js';
import { HashGroups } from '../shared/grouping/hash-groups.js';
import {
  aggregateCodes,
  aggregateLines,
  giveBackRow,
  givesRowIfEmpty,
  Measure,
  type AggregateLine,
} from '../shared/grouping/measure.js';
import { columnsNamed, groupFieldList } from '../shared/rows/columns.js';
import { storageOf } from '../shared/rows/storage.js';

/** Kettle's numbers for the aggregates, by which they are injected. */
const codesByNumber = {
  1: 'SUM',
  2: 'AVERAGE',
  3: 'MEDIAN',
  4: 'PERCENTILE',
  5: 'MIN',
  6: 'MAX',
  7: 'COUNT_ALL',
  8: 'CONCAT_COMMA',
  9: 'FIRST',
  10: 'LAST',
  11: 'FIRST_INCL_NULL',
  12: 'LAST_INCL_NULL',
  13: 'STD_DEV',
  14: 'CONCAT_STRING',
  15: 'COUNT_DISTINCT',
  16: 'COUNT_ANY',
} as const;

function measuresOf(lines: readonly AggregateLine[], input: Layout, variables: Variables): Measure[] {
  const sumsNumbers = isYes(variables.get('KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE') ?? '');
  return lines.map((line) => new Measure(line, input, { sumsNumbers }));
}

function resultField(measure: Measure): Field {
  const { takes } = measure.aggregate;
  return measure.resultField(takes === 'values' || (takes === 'amounts' && measure.takenType === measure.source?.type));
}

export default defineStep({
  type: 'MemoryGroupBy',
  name: 'Memory group by',
  kind: 'aggregate',
  traits: ['restarts with each batch', 'has independent copies'],
  summary: 'Aggregates the rows that have the same group fields. The input does not have to be sorted.',
  differences: [
    'MIN and MAX give the true minimum and maximum, also for a lazily converted field and after a descending sort.',
    'STD_DEV skips nulls. Kettle fails on them.',
    "Groups come in the order of Java's HashMap, as in Kettle. If nine or more groups share one bucket of that map, they come in the order of their first rows instead.",
  ],
  settings: {
    keys: groupFieldList('GROUPFIELD'),
    lines: aggregateLines(
      aggregateCodes,
      {
        name: 'AGGREGATEFIELD',
        subject: 'SUBJECTFIELD',
        code: 'AGGREGATETYPE',
        argument: 'VALUEFIELD',
      },
      codesByNumber,
      Object.values(codesByNumber),
    ),
    givesRow: giveBackRow('ALWAYSGIVINGBACKONEROW'),
  },
  flow: ({ keys, lines }) => ({ keeps: namesOf(keys), decides: namesOf(keys), makes: madeFromSubjects(lines) }),
  waitsFor: () => 'input',
  layout: ({ settings, input, variables }) =>
    Layout.empty.add(
      ...columnsNamed(input, settings.keys).map(({ field }) => field),
      ...measuresOf(settings.lines, input, variables).map(resultField),
    ),
  encoder: ({ settings, input, step }) =>
    groupEncoder(columnsNamed(input, settings.keys), measuresOf(settings.lines, input, step.variables)),
  create({ settings, input, output, variables, step }) {
    const storage = storageOf(step);
    const keyCount = settings.keys.length;
    const measures = measuresOf(settings.lines, input, variables);
    const aggregators = measures.map((measure) => measure.createAggregator(storage, variables, true));
    const groups = new HashGroups(storage, output.fields.slice(0, keyCount), aggregators);
    const nullResults = measures.map((measure) => measure.nullResult(variables));

    function put(row: Row): void {
      for (let i = 0; i < nullResults.length; i++) row[keyCount + i] ??= nullResults[i];
      step.put(row);
    }

    async function end(): Promise<void> {
      for (const rows of groups.drain()) {
        rows.forEach(put);
        if (step.isFull) await step.flush();
      }
      if (!step.counters.read && givesRowIfEmpty(settings.givesRow, settings.lines))
        step.put([...nullRow(keyCount), ...measures.map(({ aggregate }) => (aggregate.isCount ? 0 : null))]);
    }

    return { write: (chunk: GroupChunk) => groups.add(chunk), end };
  },
});
