import { RowList } from '../../io/spill/row-list.js';
import { choice, defineStep, infoStep, list, required, text } from '../../sdk/index.js';
import { joined, nullRow } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import type { Row } from '../../values/value.js';
import { Cursor } from '../shared/joins/cursor.js';
import { joinedLayout, pairs } from '../shared/joins/joined.js';
import { mergeByKey } from '../shared/joins/merge.js';
import { orderDifference } from '../shared/joins/order-guard.js';
import { columnsNamed } from '../shared/rows/columns.js';

export default defineStep({
  type: 'MergeJoin',
  name: 'Merge join',
  kind: 'join',
  traits: ['merges sorted streams'],
  summary: 'Joins two streams that are sorted on their keys.',
  differences: [
    orderDifference,
    'A lazy key is compared by its value. Kettle can round the other key to its mask first, and miss the match.',
  ],
  settings: {
    kind: choice('join_type', ['INNER', 'LEFT OUTER', 'RIGHT OUTER', 'FULL OUTER'], {
      label: 'Join Type',
      inject: 'JOIN_TYPE',
    }),
    left: required(infoStep('step1', { label: 'First Step', inject: 'LEFT_STEP' })),
    right: required(infoStep('step2', { label: 'Second Step', inject: 'RIGHT_STEP' })),
    leftKeys: list(
      'keys_1/key',
      { name: text('', { label: 'Key field', inject: 'KEY_FIELD1', names: 'field', of: 'step1' }) },
      { label: 'Keys for 1st step', getFields: { from: 'input', of: 'step1', name: '' } },
    ),
    rightKeys: list(
      'keys_2/key',
      { name: text('', { label: 'Key field', inject: 'KEY_FIELD2', names: 'field', of: 'step2' }) },
      { label: 'Keys for 2nd step', getFields: { from: 'input', of: 'step2', name: '' } },
    ),
  },
  flow: ({ leftKeys, rightKeys }) => ({ joins: 'side by side', reads: namesOf([...leftKeys, ...rightKeys]) }),
  keepsLazy: true,
  checkFields({ settings, info }) {
    columnsNamed(info(settings.left), settings.leftKeys);
    columnsNamed(info(settings.right), settings.rightKeys);
  },
  start({ settings }) {
    if (!settings.left || !settings.right) throw new Error('Both steps to join must be named.');
  },
  layout: ({ settings, info }) => joinedLayout([info(settings.left), info(settings.right)]),
  create({ settings: { kind, left, right, leftKeys, rightKeys }, info, step }) {
    const inputs = [
      { name: left, keys: leftKeys, layout: info(left), cursor: new Cursor(step.stream(left)) },
      { name: right, keys: rightKeys, layout: info(right), cursor: new Cursor(step.stream(right)) },
    ];
    const [noLeft, noRight] = inputs.map(({ layout }) => [nullRow(layout.size)]);
    const keepsLeft = kind === 'LEFT OUTER' || kind === 'FULL OUTER';
    const keepsRight = kind === 'RIGHT OUTER' || kind === 'FULL OUTER';

    function join(matches: readonly RowList[]): Iterable<Row> | undefined {
      const lefts = matches[0].size ? (matches[0].few ?? matches[0]) : keepsRight && noLeft;
      const rights = matches[1].size ? (matches[1].few ?? matches[1]) : keepsLeft && noRight;
      if (!lefts || !rights) return undefined;
      // A large result is sent in batches. A small one is put directly, which is faster.
      if (lefts instanceof RowList || rights instanceof RowList || lefts.length * rights.length > step.batchRows)
        return pairs(lefts, rights);
      for (const first of lefts) for (const second of rights) step.put(joined(first, second));
      return undefined;
    }

    return { run: () => mergeByKey(step, inputs, join) };
  },
});
