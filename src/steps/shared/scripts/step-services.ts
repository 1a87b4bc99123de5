import type { Database } from '../../../database/database.js';
import type { StepData } from '../../../languages/host/step-context.js';
import type { Output, StepServices } from '../../../languages/host/step-services.js';
import { packRows, unpackRows } from '../../../io/spill/packed-rows.js';
import { withCatchableErrors } from '../../../languages/thread/protocol.js';
import { Stopped, type Step } from '../../../sdk/index.js';
import { Layout } from '../../../values/layout.js';
import { mayWrite } from './database-services.js';
import { contextData, runServices } from './run-services.js';

export const stepData = (step: Step, input: Layout, output: Layout): StepData => ({
  ...contextData(step),
  copy: step.copy,
  copies: step.copies,
  input: input.fields,
  output: output.fields,
  hasErrorHop: step.hasErrorHop,
});

/** Rows that are put out without a target may go to any next step, so all of those hear of their layout. */
export function announce(step: Step, layout: Layout, target?: string): void {
  step.announce(layout, target);
  if (target === undefined) for (const name of step.targetSteps) if (step.leadsTo(name)) step.announce(layout, name);
}

export function stepServices(step: Step): StepServices {
  const databases = new Map<string, Database>();

  async function open(name: string): Promise<Database> {
    const database = await step.connect(step.run.connection(name, step.variables));
    databases.set(name, database);
    return database;
  }

  function write({ rows, target, rejection }: Output): void {
    const outlet = target === undefined ? step.main : step.target(target);
    step.rowIndex = rejection?.place ?? -1;
    for (const row of unpackRows(rows, { slicesText: true })) {
      if (rejection) step.reject(row, rejection);
      else outlet.put(row);
    }
    step.rowIndex = -1;
  }

  return {
    ...runServices(step),
    put: (row, target) => (target === undefined ? step.main : step.target(target)).put(row),
    reject: (row, rejection) => step.reject(row, rejection),
    async write(outputs) {
      outputs.forEach(write);
      await step.flush();
    },
    async read(stepName) {
      const rows = await (stepName === undefined ? step.input : step.stream(stepName)).read();
      return rows && packRows(rows);
    },
    describe(fields, target) {
      const layout = new Layout(fields);
      announce(step, layout, target);
      const known = (target === undefined ? step.main : step.target(target)).layout as Layout;
      if (!known.matches(layout))
        throw new Error(`The class puts out rows of ${layout.toString()}, where others have ${known.toString()}.`);
    },
    count: (counter, amount) => (step.counters[counter] += amount),
    failsAt: (place) => (step.rowIndex = place),
    abort() {
      step.run.abort();
      throw new Stopped();
    },
    query: (name, sql) =>
      withCatchableErrors(async () => {
        if (step.run.isDry && mayWrite(sql)) return { fields: [], rows: packRows([]) };
        const { layout, rows } = await (databases.get(name) ?? (await open(name))).query(sql);
        return { fields: layout.fields, rows: packRows(rows) };
      }),
  };
}

const GRACE_MILLIS = 2000;

/** Fires when a step's thread must end. After an abort, it first gets time for the rows that were on their way. */
export function haltSignal(step: Step): AbortSignal {
  const controller = new AbortController();
  const halt = (): void => controller.abort(new Stopped());
  const onStop = (): unknown => (step.run.state === 'aborted' ? setTimeout(halt, GRACE_MILLIS).unref() : halt());
  if (step.signal.aborted) onStop();
  step.signal.addEventListener('abort', onStop);
  return controller.signal;
}
