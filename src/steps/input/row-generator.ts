import { setTimeout as sleep } from 'node:timers/promises';
import { defineStep, flag, integer, list, newField, usedIf, type Step } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { constantSettings, constantValues } from '../shared/constants.js';
import { declaredField } from '../shared/field-settings.js';

const neverEnds = (settings: { neverEnds: boolean }): boolean => settings.neverEnds;

export default defineStep({
  type: 'RowGenerator',
  name: 'Generate rows',
  kind: 'source',
  summary: 'Outputs the same row a given number of times, or endlessly at an interval.',
  traits: ['has independent copies'],
  settings: {
    fields: list('fields/field', constantSettings, { label: 'Fields' }),
    limit: usedIf(
      ({ neverEnds }: { neverEnds: boolean }) => !neverEnds,
      integer('limit', { label: 'Limit', about: 'The number of rows to generate.' }),
    ),
    neverEnds: flag('never_ending', { label: 'Never stop generating rows' }),
    intervalMillis: usedIf(
      ({ neverEnds }: { neverEnds: boolean }) => neverEnds,
      integer('interval_in_ms', {
        label: 'Interval in ms (delay)',
        about: 'The pause after each row. It applies only if the step never stops.',
      }),
    ),
    timeField: usedIf(
      neverEnds,
      newField('row_time_field', {
        label: 'Current row time field name',
        about: 'This field is added only if the step never stops.',
      }),
    ),
    previousTimeField: usedIf(
      neverEnds,
      newField('last_time_field', {
        label: 'Previous row time field name',
        about: 'This field is added only if the step never stops.',
      }),
    ),
  },
  flow: () => ({ keeps: [] }),
  start({ settings }) {
    if (settings.limit < 0 && !settings.neverEnds) throw new Error('The limit is not a number of rows.');
    return constantValues(settings.fields.filter(({ name }) => name));
  },
  layout({ settings }) {
    const times = settings.neverEnds
      ? [settings.timeField, settings.previousTimeField].map((name) => field(name, 'Date'))
      : [];
    return Layout.empty.add(
      ...[...times, ...settings.fields.map((each) => declaredField(each))].filter(({ name }) => name),
    );
  },
  create: ({ settings, started: constants, step }) => ({
    async run() {
      // As in Kettle, a hop into this step makes it wait for that hop's first row.
      if (await step.input.hasRows()) step.counters.read++;

      if (settings.neverEnds) await generateEndlessly(step, settings, constants);
      else await generate(step, settings.limit, constants);
    },
  }),
});

async function generate(step: Step, limit: number, constants: Row): Promise<void> {
  for (let count = 0; count < limit; count++) {
    step.put(constants.slice());
    if (step.isFull) await step.flush();
  }
}

/** Ends only by throwing, when the transformation is stopped. */
async function generateEndlessly(
  step: Step,
  {
    timeField,
    previousTimeField,
    intervalMillis,
  }: { timeField: string; previousTimeField: string; intervalMillis: number },
  constants: Row,
): Promise<never> {
  let previous: number | null = null;
  for (;;) {
    const now = platform.now();
    const row: Row = [];
    if (timeField) row.push(now);
    if (previousTimeField) row.push(previous);
    await step.send([[...row, ...constants]]);

    previous = now;
    if (intervalMillis > 0) await sleep(intervalMillis, undefined, { signal: step.signal });
  }
}
