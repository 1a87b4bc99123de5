import type { NodeDefinition } from '../../document/definition.js';
import type { StepNode } from '../../document/transformation.js';
import { find } from '../../document/xml.js';
import {
  conformer,
  defineStep,
  group,
  infoStep,
  list,
  fetchReference,
  loadReference,
  runsFile,
  targetStep,
  text,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import {
  inputPathSettings,
  mappingParameterSettings,
  mappingVariables,
  portOf,
  portsOf,
  renamedIn,
  renamedOut,
  renamesOut,
  renamesSetting,
} from '../shared/nested/mappings.js';
import { startPart, transformationSetting, type Tap } from '../shared/nested/sub-transformation.js';

const schema = {
  transformation: transformationSetting,
  inputs: list(
    'mappings/input/mapping',
    {
      source: infoStep('input_step', { label: 'Input source step name' }),
      port: text('output_step', { label: 'Mapping input step name' }),
      ...inputPathSettings,
    },
    { label: 'Input' },
  ),
  outputs: list(
    'mappings/output/mapping',
    {
      port: text('input_step', { label: 'Mapping source step name' }),
      target: targetStep('output_step', { label: 'Output target step name' }),
      renames: renamesSetting,
    },
    { label: 'Output' },
  ),
  ...mappingParameterSettings,
  old: group(
    '',
    {
      inputs: list(
        'input/connector',
        {
          from: text('field', { label: 'Source field', names: 'field' }),
          to: text('mapping', { label: 'Mapping input field' }),
        },
        { label: 'Input fields', isLegacy: true },
      ),
      outputs: list(
        'output/connector',
        {
          from: text('mapping', { label: 'Mapping output field' }),
          to: text('field', { label: 'Target field', names: 'new field' }),
        },
        { label: 'Output fields', isLegacy: true },
      ),
    },
    { about: 'A file from Kettle 2 has no `mappings`, but one input and one output.' },
  ),
};

type Settings = SettingsOf<typeof schema>;

const fromOldFormat = (settings: Settings): Settings => ({
  ...settings,
  inputs: [{ source: '', port: '', renames: settings.old.inputs, renamesBack: false }],
  outputs: [{ port: '', target: '', renames: settings.old.outputs }],
  inherits: true,
});

const pathsOf = (written: Settings, { xml }: NodeDefinition): Settings =>
  find(xml, 'mappings') ? written : fromOldFormat(written);

interface OutputPath extends Omit<Tap, 'from'> {
  writesPerRow: number;
}

/** Where an output's rows go: to its target, or else to the next steps that are no other output's target, if there are any. */
function outputPath(step: Step, target: string, rename: (layout: Layout) => Layout): OutputPath {
  const others = step.nextSteps.filter((name) => !step.targetSteps.includes(name));
  const untargeted = others.length ? others : [...new Set(step.targetSteps)];
  const names = target ? [target] : step.targetSteps.length ? untargeted : [undefined];
  const outlets = names.map((name) => (name === undefined ? step.main : step.target(name)));
  for (const outlet of outlets) outlet.copiesRows = !step.node.distributes;

  let turn = 0;
  let conformers: (((row: Row) => Row) | undefined)[] | undefined;
  const put = (index: number, row: Row): void => outlets[index].put(conformers?.[index]?.(row) ?? row);
  return {
    writesPerRow: step.writesPerRow(outlets),
    announce(layout) {
      for (const [i, name] of names.entries()) if (!outlets[i].layout) step.announce(rename(layout), name);
      // Another output may have sent its rows that way first.
      conformers ??= outlets.map((outlet) => conformer(layout, outlet.layout as Layout));
    },
    take(rows) {
      for (const row of rows) {
        if (step.node.distributes || outlets.length === 1) put(turn++ % outlets.length, row);
        else for (let i = 0; i < outlets.length; i++) put(i, row.slice());
      }
    },
  };
}

export default defineStep({
  type: 'Mapping',
  name: 'Mapping (sub-transformation)',
  kind: 'transform',
  summary: 'Streams rows through another transformation, which may have several inputs and outputs.',
  differences: [
    'A path that names no step leaves out the steps that other paths name, where Kettle would mix in rows with other fields or take rows away from their own path.',
  ],
  settings: schema,
  effects(written) {
    const { transformation, inputs, outputs, parameters, inherits } =
      written.inputs.length || written.outputs.length ? written : fromOldFormat(written);
    const feeds = inputs.map(({ source, port, renames }) => ({ from: source, port, renames }));
    const taps = outputs.map((output) => ({ ...output, renames: renamesOut(inputs, output.renames) }));
    return [runsFile(transformation, { parameters, inherits, feeds, taps })];
  },
  keepsLazy: true,
  check(context) {
    const definition = attempt(() => loadReference(context.settings.transformation, 'transformation', context));
    if (!definition) return;
    const { inputs, outputs } = pathsOf(context.settings, context.node);
    for (const { port } of inputs) portOf(definition, 'MappingInput', port);
    for (const { port } of outputs) portOf(definition, 'MappingOutput', port);
    if (!inputs.length && portsOf(definition, 'MappingInput').length)
      throw new Error('The setting "mappings/input" lists no path to the MappingInput step, so the step fails.');
  },
  checkFields({ settings, input, info }) {
    for (const { source, renames } of settings.inputs) renamedIn(source ? info(source) : input, renames);
  },
  async start({ settings: written, step }) {
    const definition = await fetchReference(written.transformation, 'transformation', step.run);
    const settings = pathsOf(written, step.node);
    const paths = step.inputPaths(settings.inputs.map(({ source }) => source));
    const feeds = settings.inputs.map(({ port, renames }, i) => ({
      into: portOf(definition, 'MappingInput', port),
      batches: paths[i],
      renames,
    }));
    const taps = settings.outputs.map(({ port, target, renames }) => ({
      from: portOf(definition, 'MappingOutput', port),
      ...outputPath(step, target, (layout) => renamedOut(layout, settings.inputs, renames)),
    }));
    const isOneWay = feeds.length === 1 && taps.length === 1 && !step.targetSteps.length && !settings.inputs[0].source;
    const part = await startPart(step, definition, {
      feeds,
      taps,
      passesThrough: isOneWay ? { renames: [...feeds[0].renames, ...settings.outputs[0].renames] } : undefined,
      ...mappingVariables(step.variables, definition, settings),
    });
    return { feeds, taps, part, child: part.child };
  },
  layout: () => undefined,
  targetLayout: () => undefined,
  async expectedLayout(context) {
    const { input, info, variables, target = '' } = context;
    const settings = pathsOf(context.settings, context.node);
    const output =
      settings.outputs.find((each) => each.target === target) ?? settings.outputs.find((each) => !each.target);
    if (!output) return Layout.empty;

    const definition = loadReference(settings.transformation, 'transformation', context);
    const fed = settings.inputs.map(({ source, port, renames }) => {
      return [
        portOf(definition, 'MappingInput', port).name,
        renamedIn(source ? info(source) : input, renames),
      ] as const;
    });
    const layout = await context.childLayout(definition, {
      ...mappingVariables(variables, definition, settings),
      fed: new Map(fed),
      output: portOf(definition, 'MappingOutput', output.port).name,
    });
    return layout && renamedOut(layout, settings.inputs, output.renames);
  },
  async create({ started: { feeds, taps, part, child }, step }) {
    await Promise.all(feeds.map(({ batches }) => batches.learnLayout()));
    const layouts = feeds.map(({ batches, renames }) => renamedIn(batches.layout, renames));
    return {
      async run() {
        await part.run(layouts);
        // Kettle shows the child's counts, which are by default those of its first input and its first output.
        const rowsOf = (port: StepNode | undefined): number =>
          port ? child.copiesOf(port.name)[0].counters.written : 0;
        const firstOutput = portsOf(child.definition, 'MappingOutput').at(0);
        const writesPerRow = taps.find(({ from }) => from === firstOutput)?.writesPerRow ?? 1;
        step.counters.read = rowsOf(portsOf(child.definition, 'MappingInput').at(0));
        step.counters.written = rowsOf(firstOutput) * writesPerRow;
        for (const { counter } of child.definition.countedSteps)
          step.counters[counter] = child.result.counters[counter];
      },
    };
  },
});
