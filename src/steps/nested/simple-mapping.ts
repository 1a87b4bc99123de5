import { defineStep } from '../../engine/define-step.js';
import { loadReference } from '../../engine/references.js';
import { group } from '../../engine/settings.js';
import {
  inputPathSettings,
  mappingParameterSettings,
  mappingVariables,
  portOf,
  renamedIn,
  renamedOut,
  renamesSetting,
} from './shared/mappings.js';
import { connectChild, runAsPart, tapInto, transformationSetting, type Tap } from './shared/sub-transformation.js';

export default defineStep({
  type: 'SimpleMapping',
  summary: 'Streams rows through another transformation, which has one input and one output.',
  settings: {
    transformation: transformationSetting,
    input: group('mappings/input/mapping', inputPathSettings),
    output: group('mappings/output/mapping', { renames: renamesSetting }),
    ...mappingParameterSettings,
  },
  keepsLazy: true,
  start({ settings, step }) {
    const definition = loadReference(settings.transformation, 'transformation', step.run);
    return { definition, into: portOf(definition, 'MappingInput'), from: portOf(definition, 'MappingOutput') };
  },
  layout: () => undefined,
  create({ settings, input, started: { definition, into, from }, step }) {
    const feed = { into, layout: renamedIn(input, settings.input.renames), batches: step.input };
    const tap: Tap = {
      ...tapInto(step, from),
      announce(layout) {
        if (step.main.layout) return;
        // Kettle's preview shows these rows before they are renamed.
        step.main.watchedLayout = layout;
        step.announce(renamedOut(layout, [settings.input], settings.output.renames));
      },
    };
    const plumbing = { feeds: [feed], taps: [tap], ...mappingVariables(step, definition, settings) };
    return { run: () => runAsPart(step, connectChild(step, definition, plumbing)) };
  },
});
