import { stepNamed } from '../../document/transformation.js';
import { element, textAt } from '../../document/xml.js';
import { choice, custom, defineStep, list, numberedTexts, text } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { joined, nullRow } from '../../values/layout.js';
import { namesOf, sameName } from '../../values/names.js';
import { trim } from '../../values/text.js';
import type { Row } from '../../values/value.js';
import { type Names } from '../shared/flows.js';
import { Cursor } from '../shared/joins/cursor.js';
import { joinedLayout } from '../shared/joins/joined.js';
import { mergeByKey } from '../shared/joins/merge.js';
import { orderDifference } from '../shared/joins/order-guard.js';
import { columnsNamed } from '../shared/rows/columns.js';
import { openStreams } from '../shared/rows/streams.js';

/** The merge uses one bit of a 32-bit integer for each input. */
const MAX_INPUTS = 31;

/** Gives every combination of one row from each set. The row of the first set changes fastest. */
function* combinations(sets: readonly Iterable<Row>[], after: Row = []): Generator<Row> {
  const earlier = sets.slice(0, -1);
  for (const row of sets[earlier.length]) {
    if (earlier.length) yield* combinations(earlier, joined(row, after));
    else yield joined(row, after);
  }
}

export default defineStep({
  type: 'MultiwayMergeJoin',
  name: 'Multiway merge join',
  kind: 'join',
  traits: ['merges sorted streams'],
  summary: 'Joins several streams that are sorted on their keys.',
  differences: [orderDifference],
  settings: {
    kind: choice('join_type', ['INNER', 'FULL OUTER'], { label: 'Join Type', inject: 'JOIN_TYPE' }),
    steps: {
      ...custom(
        'number_input',
        'The number of steps to join. Their names are in the tags `step0`, `step1` and so on.',
        (node) => {
          const length = Number(textAt(node, 'number_input'));
          if (length > MAX_INPUTS) throw new Error(`At most ${MAX_INPUTS} steps can be joined.`);
          return Array.from({ length }, (_, i) => textAt(node, `step${i}`));
        },
        numberedTexts('step', 'number_input'),
      ),
      label: 'Input Step',
      names: 'step',
      inject: 'INPUT_STEPS',
      injectAs: (names) => [
        element('number_input', String(names.length)),
        ...names.map((name, i) => element(`step${i}`, name)),
      ],
    },
    keys: list(
      'keys/key',
      {
        names: text('', {
          label: 'Key field',
          about: 'The key fields of one step, separated by commas.',
          inject: 'KEY_FIELDS',
        }),
      },
      { label: 'Join Keys' },
    ),
  },
  flow: (settings) => ({
    joins: 'side by side',
    reads: settings.steps.flatMap((name) => namesOf(keysOf(settings, name))),
  }),
  keepsLazy: true,
  check({ settings: { steps } }) {
    if (!steps.length) throw new Error('The setting "number_input" counts no steps to join.');
  },
  checkFields({ settings, info }) {
    for (const name of settings.steps) {
      // The run leaves out a step that no hop comes from.
      const layout = attempt(() => info(name));
      if (layout) columnsNamed(layout, keysOf(settings, name));
    }
  },
  layout: () => undefined,
  expectedLayout: ({ settings, previousSteps, info }) =>
    joinedLayout(connectedSteps(settings.steps, previousSteps).map(info)),
  async create({ settings, step }) {
    const unknown = settings.steps.find((name) => !stepNamed(step.run.definition, name));
    if (unknown !== undefined) throw new Error(`There is no step "${unknown}" to join.`);

    const names = connectedSteps(settings.steps, step.previousSteps);
    const streams = await openStreams(step, names);
    const inputs = streams.map((stream, i) => ({
      name: names[i],
      cursor: new Cursor(stream),
      layout: stream.layout,
      keys: keysOf(settings, names[i]),
    }));
    step.announce(joinedLayout(inputs.map(({ layout }) => layout)));

    const absent = inputs.map(({ layout }) => [nullRow(layout.size)]);
    return {
      run: () =>
        mergeByKey(step, inputs, (matches) => {
          if (settings.kind === 'INNER' && matches.some(({ size }) => !size)) return undefined;
          if (matches.some(({ size }) => size > 1))
            return combinations(matches.map((rows, i) => (rows.size ? rows : absent[i])));
          let row = matches[0].few?.[0] ?? absent[0][0];
          for (let i = 1; i < matches.length; i++) row = joined(row, matches[i].few?.[0] ?? absent[i][0]);
          step.put(row);
          return undefined;
        }),
    };
  },
});

/** As in Kettle, a step whose hop is disabled is left out. */
function connectedSteps(listed: readonly string[], previous: readonly string[]): string[] {
  return listed.filter((name) => previous.some((other) => sameName(other, name)));
}

function keysOf({ steps, keys }: { steps: string[]; keys: { names: string }[] }, stepName: string): Names {
  const names = keys.at(steps.indexOf(stepName))?.names ?? '';
  return names.split(',').map((name) => ({ name: trim(name, 'both') }));
}
