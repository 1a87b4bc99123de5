import { RowList } from '../../io/spill/row-list.js';
import { defineStep, text } from '../../sdk/index.js';
import { joined } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import type { Row } from '../../values/value.js';
import {
  compileCondition,
  conditionSetting,
  fieldsOfCondition,
  isEmptyCondition,
  requireComplete,
  type Predicate,
} from '../shared/condition.js';
import { joinedLayout } from '../shared/joins/joined.js';
import { spillFolder, spillTuning, storageOf } from '../shared/rows/storage.js';
import { openStreams } from '../shared/rows/streams.js';

/** Joins a row to every combination of one row from each list. The row of the last list changes fastest. */
function* combinations(row: Row, [first, ...later]: readonly RowList[]): Generator<Row> {
  for (const next of first) {
    if (later.length) yield* combinations(joined(row, next), later);
    else yield joined(row, next);
  }
}

/** As in Kettle, the main step changes places with the first one. */
function withMainFirst(stepNames: readonly string[], main: string): readonly string[] {
  const index = stepNames.findIndex((name) => sameName(name, main));
  return index > 0 ? stepNames.with(0, stepNames[index]).with(index, stepNames[0]) : stepNames;
}

/** The step pauses after this many tests, so that signals and other steps get a turn even if few rows meet the condition. */
const TESTS_PER_TURN = 1 << 16;

export default defineStep({
  type: 'JoinRows',
  name: 'Join rows (cartesian product)',
  kind: 'join',
  traits: ['restarts with each batch'],
  summary: 'Joins every row of each input to every row of the others, and keeps those that meet a condition.',
  settings: {
    main: text('main', {
      label: 'Main step to read from',
      about: 'The rows of this step are streamed, and its fields come first. The rows of the other steps are stored.',
      inject: 'MAIN_STEP',
      names: 'step',
    }),
    condition: conditionSetting,
    folder: spillFolder('Temp directory', 'TEMP_DIR'),
    prefix: spillTuning('prefix', 'TMP-file prefix', 'TEMP_FILE_PREFIX'),
    cacheSize: spillTuning('cache_size', 'Max. cache size (in rows)', 'MAX_CACHE_SIZE'),
  },
  flow: ({ condition, main }) => ({ firstInput: main, joins: 'side by side', reads: fieldsOfCondition(condition) }),
  keepsLazy: true,
  checkFields({ settings: { condition }, output }) {
    if (isEmptyCondition(condition)) return;
    requireComplete(condition);
    compileCondition(condition, output);
  },
  layout: () => undefined,
  expectedLayout: ({ settings, previousSteps, info }) =>
    joinedLayout(withMainFirst(previousSteps, settings.main).map(info)),
  async create({ settings, step }) {
    const streams = await openStreams(step, withMainFirst(step.previousSteps, settings.main));
    const layout = joinedLayout(streams.map((stream) => stream.layout));
    step.announce(layout);
    streams.at(0)?.narrow();

    const storage = storageOf(step, settings.folder);
    const lists = streams.slice(1).map(() => new RowList(storage));

    async function run(): Promise<void> {
      for (const [i, list] of lists.entries())
        for await (const rows of streams[i + 1]) for (const row of rows) list.add(row);

      const earlier = lists.slice(0, -1);
      const last = lists.at(-1)?.few ?? lists.at(-1) ?? [[]];
      let accepts: Predicate | undefined;
      let tests = 0;
      for await (const rows of streams[0] ?? []) {
        for (const row of rows) {
          for (const start of earlier.length ? combinations(row, earlier) : [row]) {
            for (const end of last) {
              const combined = joined(start, end);
              accepts ??= isEmptyCondition(settings.condition)
                ? () => true
                : compileCondition(settings.condition, layout);
              if (accepts(combined)) step.put(combined);
              if (step.isFull || ++tests % TESTS_PER_TURN === 0) await step.flush();
            }
          }
        }
        await step.flush();
      }
    }

    return { run };
  },
});
