import { defineStep, group, fetchReference, loadReference, runsFile } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import {
  inputPathSettings,
  mappingParameterSettings,
  mappingVariables,
  portOf,
  renamedIn,
  renamedOut,
  renamesOut,
  renamesSetting,
} from '../shared/nested/mappings.js';
import { startPart, tapInto, transformationSetting, type Tap } from '../shared/nested/sub-transformation.js';

export default defineStep({
  type: 'SimpleMapping',
  name: 'Simple mapping (sub-transformation)',
  kind: 'transform',
  summary: 'Streams rows through another transformation, which has one input and one output.',
  settings: {
    transformation: transformationSetting,
    input: group('mappings/input/mapping', inputPathSettings, { label: 'Input' }),
    output: group('mappings/output/mapping', { renames: renamesSetting }, { label: 'Output' }),
    ...mappingParameterSettings,
  },
  effects({ transformation, input, output, parameters, inherits }) {
    const feeds = [{ from: '', port: '', renames: input.renames }];
    const taps = [{ port: '', target: '', renames: renamesOut([input], output.renames) }];
    return [runsFile(transformation, { parameters, inherits, feeds, taps })];
  },
  keepsLazy: true,
  check(context) {
    const definition = attempt(() => loadReference(context.settings.transformation, 'transformation', context));
    if (!definition) return;
    portOf(definition, 'MappingInput');
    portOf(definition, 'MappingOutput');
  },
  checkFields({ settings, input }) {
    renamedIn(input, settings.input.renames);
  },
  async start({ settings, step }) {
    const definition = await fetchReference(settings.transformation, 'transformation', step.run);
    const feed = { into: portOf(definition, 'MappingInput'), batches: step.input };
    const tap: Tap = {
      ...tapInto(step, portOf(definition, 'MappingOutput')),
      announce(layout) {
        if (step.main.layout) return;
        // Kettle's preview shows these rows before they are renamed.
        step.main.watchedLayout = layout;
        step.announce(renamedOut(layout, [settings.input], settings.output.renames));
      },
    };
    return startPart(step, definition, {
      feeds: [feed],
      taps: [tap],
      passesThrough: { renames: [...settings.input.renames, ...settings.output.renames] },
      ...mappingVariables(step.variables, definition, settings),
    });
  },
  layout: () => undefined,
  async expectedLayout(context) {
    const { settings, input, variables } = context;
    const definition = loadReference(settings.transformation, 'transformation', context);
    const layout = await context.childLayout(definition, {
      ...mappingVariables(variables, definition, settings),
      fed: new Map([[portOf(definition, 'MappingInput').name, renamedIn(input, settings.input.renames)]]),
      output: portOf(definition, 'MappingOutput').name,
    });
    return layout && renamedOut(layout, [settings.input], settings.output.renames);
  },
  create({ settings, input, started }) {
    const layout = renamedIn(input, settings.input.renames);
    return { run: () => started.run([layout]) };
  },
});
