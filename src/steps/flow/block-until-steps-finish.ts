import {
  defineStep,
  fromSettings,
  integer,
  list,
  stepsBefore,
  Stopped,
  text,
  type Step,
  type StepStatus,
} from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';

const leadsTo = (from: Step, to: StepStatus): boolean =>
  [to, ...stepsBefore(to)].some(({ node }) => node === from.node);

export default defineStep({
  type: 'BlockUntilStepsFinish',
  name: 'Block this step until steps finish',
  kind: 'map',
  summary: 'Holds rows back until some other steps have finished.',
  settings: {
    steps: list(
      'steps/step',
      {
        name: text('name', { label: 'Step name', names: 'step' }),
        copy: integer('CopyNr', { label: 'Copy Nr', default: 0 }),
      },
      { label: 'Watch the following steps', getFields: { from: 'other steps', name: 'name' } },
    ),
  },
  flow: fromSettings,
  keepsLazy: true,
  waitsFor: ({ steps }) => namesOf(steps),
  async prepare({ settings, step }) {
    if (!settings.steps.length) throw new Error('No steps to wait for are given.');
    const awaited = settings.steps.map(({ name, copy }) => {
      const other = step.run.copiesOf(name).find((each) => each.copy === copy);
      if (!other) throw new Error(`The step "${name}" to wait for does not run, or has no copy ${copy}.`);
      if (leadsTo(step, other)) throw new Error(`The step "${name}" cannot finish before this one does.`);
      return other;
    });
    await step.waitForSteps(awaited);
    if (awaited.some(({ state }) => state !== 'done')) throw new Stopped();
  },
  stateless: () => (row) => row,
});
