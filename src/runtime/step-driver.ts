import type { Processor } from '../sdk/define-step.js';
import type { Outcome } from '../sdk/run.js';
import { EnoughRows, isStop, Stopped } from '../sdk/stopping.js';
import type { Row } from '../values/value.js';
import { handleRows, rowRejecter, type RowRejecter } from './row-executor.js';
import type { StepCopy } from './step-copy.js';
import { StepHandle } from './step-handle.js';
import { setUpStep, type StartedStep } from './step-set-up.js';
import { rowsLeftTo, takeChunkResult } from './threads/chunk-results.js';

/** Rows that are slow to come are handed on this often. */
const SLOW_FLUSH_MILLIS = 20;

/** Calls a step's `start`. A failure stops the run, and is not thrown. */
export async function startStep(copy: StepCopy): Promise<StartedStep> {
  const handle = new StepHandle(copy);
  const since = performance.now();
  try {
    return { copy, handle, started: await copy.type.start?.({ settings: copy.facts.settings, step: handle }) };
  } catch (error) {
    if (!isStop(error)) copy.run.fail(copy, error);
    return { copy, handle, started: undefined };
  } finally {
    if (copy.type.start) copy.startMillis = performance.now() - since;
  }
}

/** Takes a started step through the rest of its life: its set-up, its rows and its closing. It never throws. */
export async function driveStep(step: StartedStep): Promise<void> {
  const { copy } = step;
  copy.state = 'running';
  copy.startedAt = performance.now();
  let outcome: Outcome = 'done';
  try {
    await processRows(step, await setUpStep(step));
  } catch (error) {
    if (!(error instanceof EnoughRows)) {
      if (!isStop(error)) copy.run.fail(copy, error);
      outcome = copy.run.state === 'aborted' ? 'aborted' : 'failed';
    }
  }
  await closeStep(copy, outcome);
}

export async function closeStep(step: StepCopy, outcome: Outcome): Promise<void> {
  async function attempt(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isStop(error)) step.run.fail(step, error);
      outcome = 'failed';
    }
  }

  if (outcome !== 'failed') await attempt(() => step.dispatch());
  for (const closer of step.closers) await attempt(() => closer(step.run.state === 'failed' ? 'failed' : outcome));
  step.state = outcome;
  step.finishedAt = performance.now();

  for (const hop of step.inputHops) hop.abandon();
  for (const { hops } of step.output.routes) for (const hop of hops) hop.close(outcome === 'done' ? 'ended' : 'cut');
  step.run.wakeAll();
  logSummary(step);
}

function logSummary({ counters, log }: StepCopy): void {
  const { input, output, read, written, updated, rejected, errors } = counters;
  const summary = `Finished processing (I=${input}, O=${output}, R=${read}, W=${written}, U=${updated}, E=${errors + rejected})`;
  log.write(Object.values(counters).some(Boolean) ? 'Basic' : 'Detailed', summary);
}

async function processRows({ copy: step, handle }: StartedStep, processor: Processor): Promise<void> {
  if ('run' in processor) return processor.run();
  const { input, output, position } = step;
  const reject = rowRejecter(step.type, step.facts.settings, handle);
  for (let next = await input.next(); next; next = await input.next()) {
    const left = Array.isArray(next) ? undefined : rowsLeftTo(step, next);
    if (left) input.accept(left);
    const batch = left ?? next;
    if (!Array.isArray(batch)) await takeChunkResult(step, batch);
    else if ('row' in processor) handleRows(batch, processor.row, output.main, position, reject);
    else if ('slowRow' in processor) await handleSlowRows(step, batch, (row) => processor.slowRow(row), reject);
    else await processor.batch(batch);
    await step.deliver();
  }
  await processor.end?.();
}

async function handleSlowRows(
  step: StepCopy,
  rows: Row[],
  handle: (row: Row) => Promise<Row | undefined | void>,
  reject: RowRejecter | undefined,
): Promise<void> {
  const { main } = step.output;
  let flushedAt = performance.now();
  for (const [index, row] of rows.entries()) {
    if (step.isStopped) throw new Stopped();
    step.position.index = index;
    try {
      const result = await handle(reject ? row.slice() : row);
      if (result) main.put(result);
    } catch (error) {
      if (!reject) throw error;
      reject(row, error);
    }
    if (main.size < step.batchRows && performance.now() - flushedAt < SLOW_FLUSH_MILLIS) continue;
    await step.flush();
    flushedAt = performance.now();
  }
  step.position.index = -1;
}
