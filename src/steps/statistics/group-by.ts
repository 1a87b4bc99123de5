import { RowList } from '../../io/spill/row-list.js';
import type { Variables } from '../../project/variables.js';
import { defineStep, flag, newField, usedIf } from '../../sdk/index.js';
import { field, type Field } from '../../values/field.js';
import { joined, Layout, nullRow, picker } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { isDateType, isNumericType, type Row } from '../../values/value.js';
import { madeFromSubjects } from '../shared/flows.js';
import { nullsAreZero, type AggregateCode } from '../shared/grouping/aggregates.js';
import {
  aggregateCodes,
  aggregateLines,
  giveBackRow,
  givesRowIfEmpty,
  Measure,
  type AggregateLine,
} from '../shared/grouping/measure.js';
import { changeDetector, columnsNamed, counterField, groupFieldList, indexesOf } from '../shared/rows/columns.js';
import { expandRows } from '../shared/rows/put-rows.js';
import { spillFolder, spillTuning, storageOf } from '../shared/rows/storage.js';

type Line = AggregateLine<AggregateCode | 'CUM_SUM' | 'CUM_AVG'>;

/** Spoon's names for the aggregates, which metadata injection also accepts. */
const codesByLabel: Record<string, Line['code']> = {
  'average (mean)': 'AVERAGE',
  minimum: 'MIN',
  maximum: 'MAX',
  'first non-null value': 'FIRST',
  'last non-null value': 'LAST',
  'first value': 'FIRST_INCL_NULL',
  'last value': 'LAST_INCL_NULL',
  'number of values (n)': 'COUNT_ALL',
  'number of rows (without field argument)': 'COUNT_ANY',
  'number of distinct values (n)': 'COUNT_DISTINCT',
  'concatenate strings separated by ,': 'CONCAT_COMMA',
  'concatenate strings separated by': 'CONCAT_STRING',
  'percentile (linear interpolation)': 'PERCENTILE',
  'percentile (nearest-rank method)': 'PERCENTILE_NEAREST_RANK',
  'standard deviation (population)': 'STD_DEV',
  'standard deviation (sample)': 'STD_DEV_SAMPLE',
  'cumulative sum (all rows option only!)': 'CUM_SUM',
  'cumulative average (all rows option only!)': 'CUM_AVG',
};

const isCumulative = ({ code }: Line): boolean => code === 'CUM_SUM' || code === 'CUM_AVG';

/** A cumulative aggregate is an ordinary one whose result is read after each row. */
function aggregateCodeOf({ code }: Line): AggregateCode {
  if (code === 'CUM_SUM') return 'SUM';
  return code === 'CUM_AVG' ? 'AVERAGE' : code;
}

function measureOf(line: Line, input: Layout, allRows: boolean, variables: Variables): Measure {
  const code = aggregateCodeOf(line);
  const isFraction = allRows && line.code === 'CUM_AVG' && input.find(line.subject).field.type === 'Integer';
  return new Measure({ ...line, code }, input, {
    sumsNumbers: isFraction,
    keepsLazy: !allRows && !nullsAreZero(variables),
  });
}

/** With "Include all rows", a result has its subject's mask, unless the subject is a date and the result is a number. */
function fieldAddedToRows({ aggregate, line, resultType }: Measure, input: Layout): Field {
  const source = input.has(line.subject) ? input.find(line.subject).field : undefined;
  const result = aggregate.isCount ? counterField(line.name) : field(line.name, resultType);
  return source && !(isDateType(source.type) && isNumericType(resultType)) ? { ...result, mask: source.mask } : result;
}

export default defineStep({
  type: 'GroupBy',
  name: 'Group by',
  kind: 'aggregate',
  traits: ['restarts with each batch', 'has lists replaced by injection', 'has independent copies'],
  summary: 'Aggregates consecutive rows that have the same group fields. The input should be sorted on those fields.',
  differences: [
    'The nearest-rank percentile of only nulls is null. Kettle fails.',
    'With all rows included, a count of dates is written as a plain number. Kettle puts the date mask before it.',
    'With all rows included, the first, last, least or greatest value of a lazy field is converted. Kettle passes on unreadable bytes.',
  ],
  settings: {
    keys: groupFieldList('GROUP_FIELDNAME'),
    lines: aggregateLines(
      [...aggregateCodes, 'CUM_SUM', 'CUM_AVG'],
      {
        name: 'AGG_FIELDNAME',
        subject: 'AGG_SUBJECT',
        code: 'AGG_TYPE',
        argument: 'AGG_VALUE',
      },
      codesByLabel,
    ),
    allRows: flag('all_rows', {
      label: 'Include all rows',
      about: 'Passes every row on, with the results of its group added.',
      inject: 'PASS_ALL_ROWS',
    }),
    numbersRows: flag('add_linenr', {
      label: 'Add line number, restart in each group',
      inject: 'GROUP_LINE_NUMBER_ENABLED',
    }),
    numberField: usedIf(
      ({ allRows, numbersRows }: Record<'allRows' | 'numbersRows', boolean>) => allRows && numbersRows,
      newField('linenr_fieldname', { label: 'Line number field name', inject: 'GROUP_LINE_NUMBER_FIELDNAME' }),
    ),
    givesRow: giveBackRow('ALLWAYS_PASS_A_ROW'),
    folder: spillFolder('Temporary files directory', 'TEMP_DIRECTORY'),
    prefix: spillTuning('prefix', 'TMP-file prefix', 'TEMP_FILE_PREFIX'),
  },
  flow: ({ keys, lines, allRows }) => ({
    keeps: allRows ? undefined : namesOf(keys),
    decides: namesOf(keys),
    makes: madeFromSubjects(lines),
  }),
  keepsLazy: true,
  layout({ settings: { keys, lines, allRows, numbersRows, numberField }, input, variables }) {
    const measures = lines.map((line) => measureOf(line, input, allRows, variables));
    if (!allRows)
      return Layout.empty.add(
        ...columnsNamed(input, keys).map((key) => key.field),
        ...measures.map((each) => ({ ...each.resultField(each.aggregate.takes === 'values'), origin: '' })),
      );
    return input.add(
      ...measures.map((measure) => fieldAddedToRows(measure, input)),
      ...(numbersRows && numberField ? [counterField(numberField)] : []),
    );
  },
  create({ settings, input, output, variables, step }) {
    const { lines, allRows } = settings;
    const storage = storageOf(step, settings.folder);
    const keys = columnsNamed(input, settings.keys);
    const pickKeys = picker(indexesOf(keys));
    const startsGroup = changeDetector(keys);
    const parts = lines.map((line, index) => {
      const measure = measureOf(line, input, allRows, variables);
      const aggregator = measure.createAggregator(storage, variables);
      return { index, read: measure.read, aggregator, nullResult: measure.nullResult(variables) };
    });
    const totals = parts.filter(({ index }) => !isCumulative(lines[index]));
    const running = parts.filter(({ index }) => isCumulative(lines[index]));

    const members = new RowList(storage);
    let last: Row | undefined;

    function add(row: Row): undefined {
      for (let i = 0; i < totals.length; i++) totals[i].aggregator.add(0, totals[i].read(row));
      if (allRows) members.add(row);
      last = row;
    }

    function takeResults(): Row {
      const results = parts.map(({ aggregator, nullResult }) => aggregator.result(0) ?? nullResult);
      for (const { aggregator } of totals) aggregator.clear();
      return results;
    }

    function* withResults(results: Row): Generator<Row> {
      const numbersRows = output.size > input.size + parts.length;
      let number = 0;
      for (const row of members) {
        for (const { index, aggregator, read } of running) {
          aggregator.add(0, read(row));
          results[index] = aggregator.result(0);
        }
        if (numbersRows) results[parts.length] = ++number;
        yield joined(row, results);
      }
      for (const { aggregator } of running) aggregator.clear();
      members.clear();
    }

    /** Gives the output of the group that has ended, with the keys of its last row. Then it starts the next group with `next`. */
    function* endGroup(next?: Row): Generator<Row> {
      if (allRows) yield* withResults(takeResults());
      else yield joined(last ? pickKeys(last) : nullRow(keys.length), takeResults());
      if (next) add(next);
    }

    return {
      batch: expandRows(step, (row) => (startsGroup(row) ? endGroup(row) : add(row))),
      end: () => step.send(last || givesRowIfEmpty(settings.givesRow, lines) ? endGroup() : []),
    };
  },
});
