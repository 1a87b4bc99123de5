import { messageOf } from '../values/errors.js';
import { Layout } from '../values/layout.js';
import { ValueError, type Row } from '../values/value.js';
import type { LayoutContext, Processor, RowHandler } from '../sdk/define-step.js';
import { isStop, Stopped } from './execution.js';
import { lookAhead } from './look-ahead.js';
import type { Schema, SettingsOf } from '../document/settings.js';
import { EnoughRows, type Outcome, type StepCopy } from './step-copy.js';
import { passShortcut } from './threads/pieces.js';

const SLOW_FLUSH_MILLIS = 20;

/** Takes a started step copy through its life: layouts, creation, rows, and closing. Never throws. */
export async function driveStep(step: StepCopy, started: unknown): Promise<void> {
  step.state = 'running';
  step.startedAt = performance.now();
  let outcome: Outcome = 'done';
  try {
    await pump(step, await createProcessor(step, started));
  } catch (error) {
    if (!(error instanceof EnoughRows)) {
      if (!isStop(error)) step.run.fail(step, error);
      outcome = step.run.state === 'aborted' ? 'aborted' : 'failed';
    }
  }
  await closeStep(step, outcome);
}

export async function closeStep(step: StepCopy, outcome: Outcome): Promise<void> {
  const attempt = async (work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (!isStop(error)) step.run.fail(step, error);
      outcome = 'failed';
    }
  };
  if (outcome !== 'failed') await attempt(() => step.dispatch());
  for (const closer of step.closers) await attempt(() => closer(step.run.state === 'failed' ? 'failed' : outcome));
  step.state = outcome;
  step.finishedAt = performance.now();
  for (const hop of step.inputHops) hop.abandon();
  for (const { hops } of step.routes) for (const hop of hops) hop.close(outcome === 'done' ? 'ended' : 'cut');
  step.run.wakeAll();
  const { input, output, read, written, updated, rejected, errors } = step.counters;
  const summary = `Finished processing (I=${input}, O=${output}, R=${read}, W=${written}, U=${updated}, E=${errors + rejected})`;
  step.log.write(Object.values(step.counters).some(Boolean) ? 'Basic' : 'Detailed', summary);
}

/** Waits for the layouts that come in, announces those that go out, and makes what handles the rows. */
export async function createProcessor(step: StepCopy, started: unknown): Promise<Processor> {
  const streams = [step.input, ...step.infoSteps.map((name) => step.stream(name))];
  await Promise.all(streams.map((stream) => stream.learnLayout()));
  if (step.input.isConnected && !step.rejectsOutput) step.announceRejected(step.input.layout);
  try {
    return await create(step, started);
  } catch (error) {
    // Kettle looks for a step's fields when the first row comes, so without rows nothing can be amiss.
    const readers = step.input.isConnected ? [step.input] : streams.slice(1);
    if (!(error instanceof ValueError) || (!readers.length && step.definition.layout && !step.definition.stateless))
      throw error;
    if (step.counters.read && !step.input.isConnected) throw error;
    for (const stream of readers) if (await stream.hasRows()) throw error;
    step.announce(step.input.layout);
    return { batch: () => undefined };
  }
}

async function create(step: StepCopy, started: unknown): Promise<Processor> {
  const { definition, settings, variables } = step;
  const input = step.input.layout;
  const layouts: LayoutContext<SettingsOf<Schema>> = {
    settings,
    input,
    variables,
    info: (name) => step.stream(name).layout,
  };
  const known = definition.layout ? definition.layout(layouts) : input;
  if (known) step.announce(known);
  for (const target of step.targetSteps) {
    const layout = step.leadsTo(target) ? definition.targetLayout?.(layouts, target) : undefined;
    if (layout) step.announce(layout, target);
  }
  const plan = await definition.prepare?.({ ...layouts, output: known ?? Layout.empty, started, step });
  // Written out, since adding to a spread is slow enough to show in a file that runs once for each row.
  const context = {
    settings,
    input,
    variables,
    info: layouts.info,
    output: step.main.layout ?? Layout.empty,
    started,
    plan,
    step,
  };
  const row = definition.stateless?.(context);
  const processor = row ? { row } : await definition.create?.(context);
  if (!processor) throw new Error('The step defines neither `stateless` nor `create`.');
  if (row) step.portable = { role: 'stateless', plan };
  if (!('write' in processor)) return processor;
  if (!definition.encoder) return { batch: () => undefined };

  const encode = definition.encoder(context);
  const write = (chunk: unknown): void | Promise<void> => processor.write(chunk);
  if (definition.kind === 'aggregate' || !step.hasTargets) step.portable = { role: 'encoder', plan, write };
  return {
    async batch(rows) {
      await write(encode(rows));
      if (definition.kind !== 'aggregate') for (const each of rows) step.put(each);
    },
    end: () => processor.end?.(),
  };
}

async function pump(step: StepCopy, processor: Processor): Promise<void> {
  if ('run' in processor) return processor.run();
  for (let batch = await step.input.next(); batch; batch = await step.input.next()) {
    if (!Array.isArray(batch)) await passShortcut(step, batch);
    else if ('row' in processor) handleRows(step, batch, processor.row);
    else if ('slowRow' in processor) await handleSlowRows(step, batch, (row) => processor.slowRow(row));
    else if ('batch' in processor) await processor.batch(batch);
    await step.deliver();
  }
  await processor.end?.();
}

/** With an error hop, the handler works on a copy, so that a rejected row is as it came. */
const guards = (step: StepCopy): boolean => step.hasErrorHop && step.definition.errorCode !== undefined;

function rejectOrThrow(step: StepCopy, row: Row, error: unknown): void {
  if (!guards(step) || isStop(error)) throw error;
  const fields = error instanceof ValueError ? error.fieldName : undefined;
  step.reject(row, { description: messageOf(error), fields, code: step.definition.errorCode ?? '' });
}

function handleRows(step: StepCopy, rows: Row[], handle: RowHandler): void {
  const { main } = step;
  const copies = guards(step);
  for (let i = 0; i < rows.length; i++) {
    step.rowIndex = i;
    lookAhead(handle, rows, i);
    try {
      const result = handle(copies ? rows[i].slice() : rows[i]);
      if (result) main.put(result);
    } catch (error) {
      rejectOrThrow(step, rows[i], error);
    }
  }
  step.rowIndex = -1;
}

async function handleSlowRows(
  step: StepCopy,
  rows: Row[],
  handle: (row: Row) => Promise<Row | undefined | void>,
): Promise<void> {
  let flushedAt = performance.now();
  for (const [index, row] of rows.entries()) {
    if (step.signal.aborted) throw new Stopped();
    step.rowIndex = index;
    try {
      const result = await handle(guards(step) ? row.slice() : row);
      if (result) step.put(result);
    } catch (error) {
      rejectOrThrow(step, row, error);
    }
    if (!step.isFull && performance.now() - flushedAt < SLOW_FLUSH_MILLIS) continue;
    await step.flush();
    flushedAt = performance.now();
  }
  step.rowIndex = -1;
}
