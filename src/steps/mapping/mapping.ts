import {
  conformer,
  defineStep,
  group,
  infoStep,
  list,
  loadReference,
  targetStep,
  text,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import type { NodeDefinition } from '../../document/definition.js';
import { attempt } from '../../values/errors.js';
import { find } from '../../document/xml.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { inputPaths } from '../shared/nested/input-paths.js';
import {
  inputPathSettings,
  mappingParameterSettings,
  mappingVariables,
  portOf,
  portsOf,
  renamedIn,
  renamedOut,
  renamesSetting,
} from '../shared/nested/mappings.js';
import { startPart, transformationSetting, type Tap } from '../shared/nested/sub-transformation.js';

const schema = {
  transformation: transformationSetting,
  inputs: list('mappings/input/mapping', {
    source: infoStep('input_step'),
    port: text('output_step'),
    ...inputPathSettings,
  }),
  outputs: list('mappings/output/mapping', {
    port: text('input_step'),
    target: targetStep('output_step'),
    renames: renamesSetting,
  }),
  ...mappingParameterSettings,
  old: group(
    '',
    {
      inputs: list('input/connector', { from: text('field'), to: text('mapping') }),
      outputs: list('output/connector', { from: text('mapping'), to: text('field') }),
    },
    { about: 'The one input and output of a file from 2.x, which has no `mappings`.' },
  ),
};

type Settings = SettingsOf<typeof schema>;

const upgraded = (settings: Settings): Settings => ({
  ...settings,
  inputs: [{ source: '', port: '', renames: settings.old.inputs, renamesBack: false }],
  outputs: [{ port: '', target: '', renames: settings.old.outputs }],
  inherits: true,
});

const pathsOf = (written: Settings, { xml }: NodeDefinition): Settings =>
  find(xml, 'mappings') ? written : upgraded(written);

interface WayOut extends Omit<Tap, 'from'> {
  writesPerRow: number;
}

/** Where an output's rows go: to its target, or else to the next steps that are no other output's target, if there are any. */
function wayOut(step: Step, target: string, rename: (layout: Layout) => Layout): WayOut {
  const others = step
    .routesOf(step.main)
    .flatMap((route) => (step.targetSteps.includes(route.target) ? [] : route.target));
  const untargeted = others.length ? others : [...new Set(step.targetSteps)];
  const names = target ? [target] : step.targetSteps.length ? untargeted : [undefined];
  const outlets = names.map((name) => (name === undefined ? step.main : step.target(name)));
  for (const outlet of outlets) outlet.copiesRows = !step.node.distributes;
  const hops = outlets.flatMap((outlet) => step.routesOf(outlet)).flatMap((route) => route.hops);
  let turn = 0;
  let fitters: (((row: Row) => Row) | undefined)[] | undefined;
  const put = (index: number, row: Row): void => outlets[index].put(fitters?.[index]?.(row) ?? row);
  return {
    writesPerRow: step.node.distributes ? 1 : hops.length || 1,
    announce(layout) {
      for (const [i, name] of names.entries()) if (!outlets[i].layout) step.announce(rename(layout), name);
      // Another output may have sent its rows that way first.
      fitters ??= outlets.map((outlet) => conformer(layout, outlet.layout as Layout));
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
  summary: 'Streams rows through another transformation, which may have several inputs and outputs.',
  differences: [
    'A path that names no step leaves out the steps that other paths name, where Kettle would mix in rows with other fields or take rows away from their own path.',
  ],
  settings: schema,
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
    const definition = loadReference(written.transformation, 'transformation', step.run);
    const settings = pathsOf(written, step.node);
    const paths = inputPaths(
      step,
      settings.inputs.map(({ source }) => source),
    );
    const feeds = settings.inputs.map(({ port, renames }, i) => ({
      into: portOf(definition, 'MappingInput', port),
      batches: paths[i],
      renames,
    }));
    const taps = settings.outputs.map(({ port, target, renames }) => ({
      from: portOf(definition, 'MappingOutput', port),
      ...wayOut(step, target, (layout) => renamedOut(layout, settings.inputs, renames)),
    }));
    const part = await startPart(step, definition, { feeds, taps, ...mappingVariables(step, definition, settings) });
    return { feeds, taps, part, child: part.child };
  },
  layout: () => undefined,
  targetLayout: () => undefined,
  async create({ started: { feeds, taps, part, child }, step }) {
    await Promise.all(feeds.map(({ batches }) => batches.learnLayout()));
    const layouts = feeds.map(({ batches, renames }) => renamedIn(batches.stream.layout, renames));
    return {
      async run() {
        await part.run(layouts);
        // Kettle shows the child's counts, which are by default those of its first input and its first output.
        const firsts = (['MappingInput', 'MappingOutput'] as const).map((type) =>
          portsOf(child.definition, type).at(0),
        );
        const [read, written] = firsts.map((port) => (port ? child.copiesOf(port.name)[0].counters.written : 0));
        const writesPerRow = taps.find(({ from }) => from === firsts[1])?.writesPerRow ?? 1;
        Object.assign(step.counters, { read, written: written * writesPerRow });
        for (const { counter } of child.definition.countedSteps)
          step.counters[counter] = child.result.counters[counter];
      },
    };
  },
});
