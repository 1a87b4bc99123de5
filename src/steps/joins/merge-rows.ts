import type { RowList } from '../../io/spill/row-list.js';
import { conformer, defineStep, infoStep, list, newField, required, text } from '../../sdk/index.js';
import { rowComparator } from '../../values/compare-rows.js';
import { field } from '../../values/field.js';
import { namesOf } from '../../values/names.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { Cursor } from '../shared/joins/cursor.js';
import { mergeByKey } from '../shared/joins/merge.js';
import { orderDifference } from '../shared/joins/order-guard.js';
import { certainLayout, requireSameLayout } from '../shared/joins/same-layout.js';
import { columnsNamed } from '../shared/rows/columns.js';

function flagged(row: Row, flag: string): Row {
  row.push(flag);
  return row;
}

export default defineStep({
  type: 'MergeRows',
  name: 'Merge rows (diff)',
  kind: 'join',
  traits: ['merges sorted streams'],
  summary: 'Compares two streams that are sorted on their keys, and flags rows as identical, changed, new or deleted.',
  differences: [orderDifference],
  settings: {
    reference: required(
      infoStep('reference', { label: 'Reference rows origin', about: 'The step with the old rows.' }),
    ),
    compare: required(infoStep('compare', { label: 'Compare rows origin', about: 'The step with the new rows.' })),
    keys: list(
      'keys/key',
      { name: text('', { label: 'Key field', inject: 'KEY_FIELDS', names: 'field' }) },
      { label: 'Keys to match', getFields: { from: 'input', of: 'reference', name: '' } },
    ),
    values: list(
      'values/value',
      { name: text('', { label: 'Value field', inject: 'VALUE_FIELDS', names: 'field' }) },
      { label: 'Values to compare', getFields: { from: 'input', of: 'compare', name: '', except: ['keys/key'] } },
    ),
    flagField: newField('flag_field', { label: 'Flag fieldname', inject: 'FLAG_FIELD' }),
  },
  flow: ({ keys, values }) => ({ joins: 'by position', reads: namesOf([...keys, ...values]) }),
  keepsLazy: true,
  checkFields({ settings, info }) {
    columnsNamed(info(settings.compare), settings.keys);
  },
  layout({ settings, info }) {
    if (!settings.flagField) throw new Error('The flag field has no name.');
    return certainLayout([info(settings.reference), info(settings.compare)])?.add(field(settings.flagField, 'String'));
  },
  expectedLayout: ({ settings, info }) =>
    info(settings.compare).materialized().add(field(settings.flagField, 'String')),
  async create({ settings, info, step }) {
    const names = [settings.reference, settings.compare] as const;
    const layout = await requireSameLayout(step, names);
    step.announce(layout.add(field(settings.flagField, 'String')));

    const inputs = names.map((name) => {
      const cursor = new Cursor(step.stream(name), conformer(info(name), layout));
      return { name, cursor, layout, keys: settings.keys };
    });
    const hasNewRows = await step.stream(settings.compare).hasRows();
    const compareValues = rowComparator(hasNewRows ? columnsNamed(layout, settings.values) : []);
    const prefersReference = platform.isOn('KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL');

    function paired(old: Row | undefined, row: Row | undefined): Row {
      if (!old) return flagged(row as Row, 'new');
      if (!row) return flagged(old, 'deleted');
      if (compareValues(old, row)) return flagged(row, 'changed');
      return flagged(prefersReference ? old : row, 'identical');
    }

    /** Pairs the rows that share a key in the order in which they came. */
    function* pairInOrder([references, compared]: readonly RowList[]): Generator<Row> {
      const olds = references[Symbol.iterator]();
      for (const row of compared) yield paired(olds.next().value as Row | undefined, row);
      for (let old = olds.next(); !old.done; old = olds.next()) yield paired(old.value, undefined);
    }

    function combine(lists: readonly RowList[]): Iterable<Row> | undefined {
      if (lists[0].size > 1 || lists[1].size > 1) return pairInOrder(lists);
      step.put(paired(lists[0].few?.[0], lists[1].few?.[0]));
      return undefined;
    }

    return { run: () => mergeByKey(step, inputs, combine, { pairsRows: true }) };
  },
});
