import { defineStep, fieldName, flag, list } from '../../sdk/index.js';
import { rowComparator } from '../../values/compare-rows.js';
import type { Comparator } from '../../values/compare.js';
import type { Row } from '../../values/value.js';
import { inputNames } from '../shared/get-fields.js';
import { Cursor } from '../shared/joins/cursor.js';
import { columnsNamed } from '../shared/rows/columns.js';

/** Inserts a cursor where a binary search ends. In Kettle, that position decides the order of equal rows. */
function insert(queue: Cursor[], cursor: Cursor, compare: Comparator<Cursor>): void {
  let low = 0;
  let high = queue.length - 1;
  while (low <= high) {
    const middle = (low + high) >> 1;
    const order = compare(queue[middle], cursor);
    if (order >= 0) high = middle - 1;
    if (order <= 0) low = order ? middle + 1 : middle;
  }
  for (let i = queue.length; i > low; i--) queue[i] = queue[i - 1];
  queue[low] = cursor;
}

export default defineStep({
  type: 'SortedMerge',
  name: 'Sorted merge',
  kind: 'join',
  traits: ['merges sorted streams', 'has the layout of its last input'],
  summary: 'Merges sorted streams, such as those of the copies of a sort, into one sorted stream.',
  differences: [
    'A descending key is merged in descending order if the first rows come in that order. Kettle does that only after a Sort rows step.',
  ],
  settings: {
    keys: list(
      'fields/field',
      {
        name: fieldName('name', { label: 'Fieldname', inject: 'FIELD_NAME' }),
        ascending: flag('ascending', { label: 'Ascending', inject: 'ASCENDING' }),
      },
      { label: 'Fields', getFields: { ...inputNames, sets: { ascending: true } } },
    ),
  },
  // The streams are matched by position, so a field may come out under any name.
  flow: () => ({ joins: 'by position', reads: 'all' }),
  keepsLazy: true,
  layout: ({ settings, input }) =>
    settings.keys.reduce(
      (layout, key) => layout.change(key.name, (field) => ({ ...field, descending: !key.ascending })),
      input,
    ),
  create({ settings, input, output, step }) {
    const [asMarked, asListed] = [input, output].map((layout) => rowComparator(columnsNamed(layout, settings.keys)));
    const cursors = step.input
      .byHop()
      .toReversed()
      .map((stream) => new Cursor(stream));

    async function run(): Promise<void> {
      for (const cursor of cursors) await cursor.load();
      // Kettle goes by the marks of an earlier sort, so many files leave "Ascending" off for keys that ascend.
      const fits = (order: typeof asMarked): boolean => cursors.every((cursor) => cursor.isSortedBy(order));
      const compareRows = !fits(asMarked) && fits(asListed) ? asListed : asMarked;
      const compare = (a: Cursor, b: Cursor): number => compareRows(a.row as Row, b.row as Row);
      const queue = cursors.filter(({ row }) => row).sort(compare);
      for (let cursor = queue.shift(); cursor; cursor = queue.shift()) {
        step.put(cursor.row as Row);
        if (step.isFull) await step.flush();
        if (!cursor.advance()) await cursor.load();
        if (cursor.row) insert(queue, cursor, compare);
      }
    }

    return { run };
  },
});
