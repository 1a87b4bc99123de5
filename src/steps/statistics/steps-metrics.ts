import { defineStep, flag, group, integer, list, newField, text } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';

const fields = {
  name: newField('stepnamefield', { label: 'Step name', expands: true }),
  type: newField('stepidfield', { label: 'Step id', expands: true }),
  input: newField('steplinesinputfield', { label: 'Lines input', expands: true }),
  output: newField('steplinesoutputfield', { label: 'Lines output', expands: true }),
  read: newField('steplinesreadfield', { label: 'Lines read', expands: true }),
  updated: newField('steplinesupdatedfield', { label: 'Lines updated', expands: true }),
  written: newField('steplineswrittentfield', { label: 'Lines written', expands: true }),
  rejected: newField('steplineserrorsfield', { label: 'Lines rejected', expands: true }),
  millis: newField('stepsecondsfield', {
    label: 'Duration',
    expands: true,
    about: 'The value is in milliseconds, as in Kettle.',
  }),
};
const keys = Object.keys(fields) as (keyof typeof fields)[];

export default defineStep({
  type: 'StepsMetrics',
  name: 'Output steps metrics',
  kind: 'source',
  summary: 'Waits for other steps to finish, and puts out the counters of each.',
  settings: {
    steps: list(
      'steps/step',
      {
        name: text('name', { label: 'Step name', names: 'step' }),
        copy: integer('copyNr', { label: 'Copy Nr', default: 0 }),
        isRequired: flag('stepRequired', { label: 'Required' }),
      },
      { label: 'Watch the following steps', getFields: { from: 'other steps', name: 'name' } },
    ),
    fields: group('', fields, { label: 'Output fields' }),
  },
  traits: ['tells of other steps'],
  flow: () => ({ keeps: [] }),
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
    step.input.discard();
    return {
      async run() {
        for (const other of watched) {
          await step.waitForSteps([other]);
          const millis = Math.round(other.finishedAt - other.startedAt);
          const metrics = { ...other.counters, name: other.name, type: other.node.type, millis };
          step.counters.read++;
          await step.send([keys.filter((key) => settings.fields[key]).map((key) => metrics[key])]);
        }
      },
    };
  },
});
