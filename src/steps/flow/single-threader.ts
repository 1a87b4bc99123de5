import { activeGraph, type StepNode, type TransformationDefinition } from '../../document/transformation.js';
import {
  defineStep,
  expanded,
  flag,
  inheritVariables,
  integer,
  list,
  fetchReference,
  loadReference,
  runsFile,
  text,
  type StepDescription,
  type Transformation,
} from '../../sdk/index.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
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

const canRestart = ({ traits }: StepDescription): boolean =>
  traits.includes('restarts with each batch') || traits.includes('ignores batches');

const keptState = (stepName: string): UnsupportedError =>
  new UnsupportedError(
    `A Single threader that sorts, groups or has an error hop, and whose step "${stepName}" may keep state between batches,`,
    'Move that step to the enclosing transformation.',
  );

/** Some steps, such as scripts, show only once they have their fields that they are not stateless after all. */
async function refuseKeptState(run: Transformation, definition: TransformationDefinition): Promise<void> {
  for (const { name, node, isStateless, state } of run.steps) {
    if (isStateless || state !== 'done' || !definition.steps.includes(node)) continue;
    const type = await run.describeStep(node.type);
    if (type.mayBeStateless && !canRestart(type)) throw keptState(name);
  }
}

/** Whether each batch needs a run of its own. Otherwise batches make no difference, and all rows stream through one. */
async function needsRunPerBatch(
  definition: TransformationDefinition,
  { size, millis }: { size: number; millis: number },
  hasErrorHop: boolean,
  describeStep: (type: string) => Promise<StepDescription>,
): Promise<boolean> {
  if (!hasErrorHop && size <= 0 && millis <= 0) return false;
  const { steps } = activeGraph(definition);
  const types = await Promise.all(steps.map(({ type }) => describeStep(type)));
  if (!hasErrorHop && !types.some(({ traits }) => traits.includes('restarts with each batch'))) return false;
  for (const [i, type] of types.entries())
    if (!canRestart(type) && !type.mayBeStateless) throw keptState(steps[i].name);
  return true;
}

export default defineStep({
  type: 'SingleThreader',
  name: 'Single threader',
  kind: 'transform',
  summary: 'Sends rows through another transformation in batches, each of which is sorted or grouped by itself.',
  differences: [
    'With a sort, a group or an error hop, steps that keep state from batch to batch are refused.',
    'A script that may do so, or a step that numbers its lines, then fails the step at the second batch.',
  ],
  settings: {
    transformation: transformationSetting,
    size: integer('batch_size', { label: 'Batch size', default: 0 }),
    millis: integer('batch_time', { label: 'Batch time (ms)', default: 0 }),
    injectStep: expanded('inject_step', { label: 'Injector step' }),
    retrieveStep: expanded('retrieve_step', { label: 'Retrieval step' }),
    parameters: list(
      'parameters/parameter',
      { name: text('name', { label: 'Parameter' }), value: text('value', { label: 'Value' }) },
      { label: 'Parameters', getFields: { from: 'parameters', name: 'name', value: 'value' } },
    ),
    inherits: flag('parameters/pass_all_parameters', {
      label: 'Pass all parameter values down to the sub-transformation',
      default: true,
    }),
  },
  effects({ transformation, parameters, inherits, injectStep, retrieveStep }) {
    const feeds = [{ from: '', port: injectStep, renames: [] }];
    return [
      runsFile(transformation, {
        parameters,
        inherits,
        feeds,
        taps: [{ port: retrieveStep, target: '', renames: [] }],
      }),
    ];
  },
  async check(context) {
    const { settings, node, describeStep } = context;
    const definition = attempt(() => loadReference(settings.transformation, 'transformation', context));
    if (!definition) return;
    stepIn(definition, settings.injectStep);
    if (settings.retrieveStep) stepIn(definition, settings.retrieveStep);
    await needsRunPerBatch(definition, settings, Boolean((node as StepNode).errorHandling), describeStep);
  },
  async start({ settings, step }) {
    const definition = await fetchReference(settings.transformation, 'transformation', step.run);
    const into = stepIn(definition, settings.injectStep);
    const taps = settings.retrieveStep ? [tapInto(step, stepIn(definition, settings.retrieveStep))] : [];
    const isBatched = await needsRunPerBatch(definition, settings, step.hasErrorHop, (type) =>
      step.run.describeStep(type),
    );
    const links = { taps, ...inheritVariables(definition, step.variables, settings.parameters, settings.inherits) };
    if (isBatched) await requireStartable(step, definition, links);
    const whole = isBatched
      ? undefined
      : await startPart(step, definition, { ...links, feeds: [{ into, batches: step.input }] });
    return { definition, into, links, whole };
  },
  layout: () => undefined,
  expectedLayout(context) {
    const { settings, input, variables } = context;
    if (!settings.retrieveStep) return Layout.empty;
    const definition = loadReference(settings.transformation, 'transformation', context);
    return context.childLayout(definition, {
      ...inheritVariables(definition, variables, settings.parameters, settings.inherits),
      fed: new Map([[stepIn(definition, settings.injectStep).name, input]]),
      output: stepIn(definition, settings.retrieveStep).name,
    });
  },
  create({ settings, input, started: { definition, into, links, whole }, step }) {
    if (whole) return { run: () => whole.run([input]) };
    let previous: Transformation | undefined;
    const childFor = async (rows: Row[]): Promise<Transformation> => {
      if (previous) await refuseKeptState(previous, definition);
      return (previous = connectChild(step, definition, {
        ...links,
        feeds: [{ into, layout: input, batches: [rows] }],
      }));
    };
    const runOrReject = async (rows: Row[]): Promise<void> => {
      const child = await childFor(rows.map((row) => row.slice()));
      if (!(await child.execute()).ok && !step.signal.aborted)
        for (const row of rows) step.reject(row, { description: failureOf(child), code: 'STR-001' });
      await step.flush();
    };
    return {
      async run() {
        for await (const rows of groupsOf(step.input, settings))
          await (step.hasErrorHop ? runOrReject(rows) : runAsPart(step, await childFor(rows)));
      },
    };
  },
});
