import { defineStep, infoStep, list, required } from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';
import { certainLayout, decidingStreams, sameLayout } from '../shared/joins/same-layout.js';
import { sendStreams } from '../shared/rows/streams.js';

export default defineStep({
  type: 'PrioritizeStreams',
  name: 'Prioritize streams',
  kind: 'join',
  summary: 'Outputs the rows of several steps, one step after another.',
  settings: {
    steps: list(
      'steps/step',
      { name: required(infoStep('name', { label: 'Step name' })) },
      {
        label: 'Steps name Priority',
        about: 'The rows of the first step come first.',
        getFields: { from: 'previous steps', name: 'name' },
      },
    ),
  },
  // The streams are matched by position, so a field may come out under any name.
  flow: () => ({ joins: 'by position', reads: 'all' }),
  keepsLazy: true,
  layout: ({ settings, info }) => certainLayout(settings.steps.map(({ name }) => info(name))),
  expectedLayout: ({ settings, info }) => info(settings.steps[0].name).materialized(),
  create: ({ settings, step }) => ({
    async run() {
      const names = namesOf(settings.steps);
      if (!names.length) throw new Error('No steps are given.');
      const layouts = (await decidingStreams(names.map((name) => step.stream(name)))).map(({ layout }) => layout);
      await sendStreams(step, names, sameLayout(layouts) ?? layouts[0].materialized());
    },
  }),
});
