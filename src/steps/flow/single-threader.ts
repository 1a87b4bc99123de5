import {
  defineStep,
  expanded,
  flag,
  inheritVariables,
  integer,
  list,
  loadReference,
  text,
  type StepCatalog,
  type TransformationRun,
} from '../../sdk/index.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import { activeGraph, type StepNode, type TransformationDefinition } from '../../document/transformation.js';
import type { Row } from '../../values/value.js';
import { declareTableUse } from '../shared/table-users.js';
import { groupsOf } from '../shared/nested/groups.js';
import {
  connectChild,
  failureOf,
  requireStartable,
  runAsPart,
  startPart,
  stepIn,
  tapInto,
  transformationSetting,
} from '../shared/nested/sub-transformation.js';

/** The steps that start afresh with each batch. */
const batchSteps = ['SortRows', 'GroupBy', 'MemoryGroupBy', 'Unique', 'JoinRows', 'Denormaliser'];
/** Steps that are not stateless, yet do the same in a run for each batch as in one for all. */
const repeatableSteps =
  'MappingInput GetVariable Abort Delay StreamLookup Validator Janino JavaFilter DBLookup DBJoin InsertUpdate Update Delete ExecSQLRow'.split(
    ' ',
  );

const startsAfresh = (type: string): boolean => batchSteps.includes(type) || repeatableSteps.includes(type);

const keptState = (stepName: string): UnsupportedError =>
  new UnsupportedError(
    `A Single threader that sorts, groups or has an error hop, and whose step "${stepName}" may keep state between batches,`,
    'Move that step to the enclosing transformation.',
  );

/** Some steps, such as scripts, show only once they have their fields that they are not stateless after all. */
function refuseKeptState({ steps }: TransformationRun): void {
  for (const { name, node, definition, portable, state } of steps)
    if (!portable && definition.stateless && state === 'done' && !startsAfresh(node.type)) throw keptState(name);
}

/** Whether each batch needs a run of its own. Otherwise batches make no difference, and all rows stream through one. */
async function needsRunPerBatch(
  definition: TransformationDefinition,
  { size, millis }: { size: number; millis: number },
  hasErrorHop: boolean,
  catalog: StepCatalog,
): Promise<boolean> {
  const { steps } = activeGraph(definition);
  if (!hasErrorHop && ((size <= 0 && millis <= 0) || !steps.some(({ type }) => batchSteps.includes(type))))
    return false;
  for (const { name, type } of steps) {
    if (!startsAfresh(type) && !(await catalog.load(type)).stateless) throw keptState(name);
  }
  return true;
}

export default defineStep({
  type: 'SingleThreader',
  summary: 'Sends rows through another transformation in batches, each of which is sorted or grouped by itself.',
  differences: [
    'With a sort, a group or an error hop, steps that keep state from batch to batch are refused.',
    'A script that may do so, or a step that numbers its lines, then fails the step at the second batch.',
  ],
  settings: {
    transformation: transformationSetting,
    size: integer('batch_size', { default: 0 }),
    millis: integer('batch_time', { default: 0 }),
    injectStep: expanded('inject_step'),
    retrieveStep: expanded('retrieve_step'),
    parameters: list('parameters/parameter', { name: text('name'), value: text('value') }),
    inherits: flag('parameters/pass_all_parameters', { default: true }),
  },
  async check(context) {
    const { settings, node, runtime } = context;
    const definition = attempt(() => loadReference(settings.transformation, 'transformation', context));
    if (!definition) return;
    stepIn(definition, settings.injectStep);
    if (settings.retrieveStep) stepIn(definition, settings.retrieveStep);
    await needsRunPerBatch(definition, settings, Boolean((node as StepNode).errorHandling), runtime.steps);
  },
  async start({ settings, step }) {
    const definition = loadReference(settings.transformation, 'transformation', step.run);
    const into = stepIn(definition, settings.injectStep);
    const taps = settings.retrieveStep ? [tapInto(step, stepIn(definition, settings.retrieveStep))] : [];
    const isBatched = await needsRunPerBatch(definition, settings, step.hasErrorHop, step.run.runtime.steps);
    const plumbing = { taps, ...inheritVariables(definition, step.variables, settings.parameters, settings.inherits) };
    if (isBatched) declareTableUse(step, 'any table');
    if (isBatched) await requireStartable(step, definition, plumbing);
    const whole = isBatched
      ? undefined
      : await startPart(step, definition, { ...plumbing, feeds: [{ into, batches: step.input }] });
    return { definition, into, plumbing, whole };
  },
  layout: () => undefined,
  create({ settings, input, started: { definition, into, plumbing, whole }, step }) {
    if (whole) return { run: () => whole.run([input]) };
    let previous: TransformationRun | undefined;
    const childFor = (rows: Row[]): TransformationRun => {
      if (previous) refuseKeptState(previous);
      return (previous = connectChild(step, definition, {
        ...plumbing,
        feeds: [{ into, layout: input, batches: [rows] }],
      }));
    };
    const runOrReject = async (rows: Row[]): Promise<void> => {
      const child = childFor(rows.map((row) => row.slice()));
      if (!(await child.execute()).ok && !step.signal.aborted)
        for (const row of rows) step.reject(row, { description: failureOf(child), code: 'STR-001' });
      await step.flush();
    };
    return {
      async run() {
        for await (const rows of groupsOf(step.input, settings))
          await (step.hasErrorHop ? runOrReject(rows) : runAsPart(step, childFor(rows)));
      },
    };
  },
});
