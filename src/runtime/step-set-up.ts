import type { Schema, SettingsOf } from '../document/settings.js';
import type { LayoutContext, Processor, StepDefinition, Writer } from '../sdk/define-step.js';
import type { Step } from '../sdk/step.js';
import { MissingFieldError, Layout } from '../values/layout.js';
import { ValueError, type Row } from '../values/value.js';
import { passEncodedRows, rowHandlerOf } from './row-executor.js';
import type { StepCopy } from './step-copy.js';

/** A step copy whose `start` has run. */
export interface StartedStep {
  copy: StepCopy;
  /** What the step's code gets as `step`. */
  handle: Step;
  /** What `start` gave. */
  started: unknown;
}

/** Waits for the layouts that come in, announces those that go out, and makes what handles the rows. */
export async function setUpStep(step: StartedStep): Promise<Processor> {
  const { copy } = step;
  const { input, type } = copy;
  const infoStreams = copy.facts.infoSteps.map((name) => copy.stream(name));
  await Promise.all([input, ...infoStreams].map((stream) => stream.learnLayout()));
  if (input.isConnected && !copy.rejectsOutput) copy.announceRejected(input.layout);

  try {
    return await createProcessor(step);
  } catch (error) {
    // Kettle looks for a step's fields when the first row comes, so without rows nothing can be wrong with them.
    const streams = input.isConnected ? [input] : infoStreams;
    const makesOwnRows =
      !streams.length && type.layout && makesRowsAlone(type) && !(error instanceof MissingFieldError);
    const hasReadInfoRows = copy.counters.read > 0 && !input.isConnected;
    if (!(error instanceof ValueError) || makesOwnRows || hasReadInfoRows) throw error;
    for (const stream of streams) if (await stream.hasRows()) throw error;
    copy.announce(input.layout);
    return { batch: () => undefined };
  } finally {
    copy.isSetUp = true;
  }
}

/** Whether a step that has no input may still put out rows. */
const makesRowsAlone = ({ kind, stateless }: StepDefinition): boolean =>
  kind === 'source' || (!stateless && kind !== 'aggregate' && kind !== 'sink');

export function layoutContextOf(copy: StepCopy): LayoutContext<SettingsOf<Schema>> {
  const { settings, variables } = copy.facts;
  return { settings, variables, input: copy.input.layout, info: (name) => copy.stream(name).layout };
}

/** Announces the layouts that the step declares, and gives the main one if it is known. */
function announceLayouts(copy: StepCopy, context: LayoutContext<SettingsOf<Schema>>): Layout | undefined {
  const { type } = copy;
  const main = type.layout ? type.layout(context) : context.input;
  if (main) copy.announce(main);
  for (const target of copy.facts.targetSteps) {
    const layout = copy.output.routeTo(target) && type.targetLayout?.(context, target);
    if (layout) copy.announce(layout, target);
  }
  return main;
}

async function createProcessor({ copy, handle: step, started }: StartedStep): Promise<Processor> {
  const { type } = copy;
  const layouts = layoutContextOf(copy);
  const declared = announceLayouts(copy, layouts);
  const plan = await type.prepare?.({ ...layouts, output: declared ?? Layout.empty, started, step });

  // Adding to a spread is slow enough to show in a file that runs once for each row, so the members are written out.
  const { settings, variables, input, info } = layouts;
  const context = { settings, variables, input, info, output: copy.outputLayout ?? Layout.empty, started, plan, step };
  const rowWise = rowHandlerOf(type, context, copy.position);
  if (rowWise) {
    copy.threadWork = { role: rowWise.role, plan, lastValues: rowWise.handle.lastValues };
    return { row: rowWise.handle };
  }

  const processor = await type.create?.(context);
  if (!processor) throw new Error('The step defines neither `stateless` nor `create`.');
  if (!('write' in processor)) return processor;
  if (!type.encoder) throw new Error('The step gives a `write`, but defines no `encoder`.');
  return encodingProcessor(copy, type.encoder(context), processor, plan);
}

function encodingProcessor(
  copy: StepCopy,
  encode: (rows: Row[]) => unknown,
  writer: Writer<unknown>,
  plan: unknown,
): Processor {
  // A parallel segment ends at an encoder, so none of its rows may have to go on.
  if (copy.type.kind === 'aggregate' || !copy.hasTargets) copy.threadWork = { role: 'encoder', plan, writer };
  return {
    async batch(rows) {
      await writer.write(encode(rows));
      passEncodedRows(rows, copy.type, copy.output.main);
    },
    end: () => writer.end?.(),
  };
}
