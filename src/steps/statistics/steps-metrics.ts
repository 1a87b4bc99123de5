import { defineStep, expanded, flag, group, integer, list, text, type Step } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';

const fields = {
  name: expanded('stepnamefield'),
  type: expanded('stepidfield'),
  input: expanded('steplinesinputfield'),
  output: expanded('steplinesoutputfield'),
  read: expanded('steplinesreadfield'),
  updated: expanded('steplinesupdatedfield'),
  written: expanded('steplineswrittentfield'),
  rejected: expanded('steplineserrorsfield'),
  millis: expanded('stepsecondsfield', { about: 'In milliseconds, as in Kettle.' }),
};
const keys = Object.keys(fields) as (keyof typeof fields)[];

const hasEnded = ({ state }: Step): boolean => state !== 'waiting' && state !== 'running';

export default defineStep({
  type: 'StepsMetrics',
  summary: 'Waits for other steps to finish, and puts out the counters of each.',
  settings: {
    steps: list('steps/step', {
      name: text('name'),
      copy: integer('copyNr', { default: 0 }),
      isRequired: flag('stepRequired'),
    }),
    fields: group('', fields),
  },
  pureUpTo: 'create',
  layout: ({ settings }) =>
    Layout.empty.add(
      ...keys
        .filter((key) => settings.fields[key])
        .map((key) =>
          field(settings.fields[key], key === 'name' || key === 'type' ? 'String' : 'Integer', {
            length: key === 'name' || key === 'millis' ? -1 : 10,
            precision: key === 'name' || key === 'type' ? -1 : 0,
          }),
        ),
    ),
  create({ settings, step }) {
    if (!settings.steps.length) throw new Error('No step is listed.');
    const watched = settings.steps.flatMap(({ name, copy, isRequired }) => {
      if (name === step.name || step.leadsTo(name))
        throw new Error(`The step "${name}" cannot finish before this one.`);
      const found = step.run.copiesOf(name).at(copy);
      if (!found && isRequired) throw new Error(`The step "${name}", copy ${copy}, does not run.`);
      return found ?? [];
    });
    // It reads no rows, and must not hold back a step that it waits for.
    for (const hop of step.inputHops) hop.abandon();
    return {
      async run() {
        for (const other of watched) {
          await step.waitFor(
            () => hasEnded(other),
            () => [other],
          );
          const millis = Math.round(other.finishedAt - other.startedAt);
          const metrics = { ...other.counters, name: other.name, type: other.node.type, millis };
          step.counters.read++;
          await step.send([keys.filter((key) => settings.fields[key]).map((key) => metrics[key])]);
        }
      },
    };
  },
});
