// What the step copies on the main thread do with the result of a chunk, as it comes down their hops.
import { unpackRows } from '../../io/spill/packed-rows.js';
import { addCounters } from '../../sdk/result.js';
import type { Row } from '../../values/value.js';
import type { StepCopy } from '../step-copy.js';
import type { ChunkResult, ReturnedRows, StepResult } from './segment.js';

const rowsOf = (rows: ReturnedRows): Row[] => (Array.isArray(rows) ? rows : unpackRows(rows, { slicesText: true }));

/** The rows that a step must handle itself, if the segment has not done so or has numbered them wrongly. */
export function rowsLeftTo(step: StepCopy, result: ChunkResult): Row[] | undefined {
  if (step.threadWork?.role !== 'numbering') return undefined;
  const isMisnumbered = result.rowsBefore !== undefined && result.rowsBefore !== step.counters.read;
  const received = (isMisnumbered ? result.redoUpTo?.(step.key) : result)?.steps.get(step.key)?.received;
  if (isMisnumbered && !received) throw new Error('A chunk of rows could not be made a second time.');
  return received && rowsOf(received);
}

/** Rejects each row with the counters as they were at the time, since the limits depend on them. */
function replayRejections(step: StepCopy, { rows, rejections }: NonNullable<StepResult['rejected']>): void {
  const { counters, position } = step;
  const inputBefore = counters.input;
  position.rowsBefore = counters.read;
  position.batch = [];
  for (const [i, row] of rowsOf(rows).entries()) {
    position.index = rejections[i].index;
    counters.input = inputBefore + rejections[i].input;
    step.reject(row, rejections[i]);
  }
  position.index = -1;
  counters.input = inputBefore;
}

/** Adds a step's part of a result to its counters, and gives that part. */
function countResult(step: StepCopy, result: ChunkResult): StepResult {
  const own = result.steps.get(step.key) as StepResult;
  if (own.rejected) replayRejections(step, own.rejected);
  if (own.lastValues && step.threadWork?.role === 'stateless')
    Object.assign(step.threadWork.lastValues ?? [], rowsOf(own.lastValues)[0]);
  addCounters(step.counters, own.counters);
  step.segmentMillis += own.millis;
  return own;
}

/** Counts a step's part of a result. Then it puts out the rows that were handed back, or else passes the result on. */
export function passResultOn(step: StepCopy, result: ChunkResult): void {
  const { outlets } = countResult(step, result);
  const { output, returnsTo } = step;
  if (outlets) {
    for (const { target, rows } of outlets)
      (target === undefined ? output.main : output.target(target)).putAll(rowsOf(rows));
  } else if (returnsTo) {
    passResultOn(returnsTo, result);
  } else {
    for (const { hops } of step.mainRoutes) hops[step.chunksPassed % hops.length].push(result);
    step.chunksPassed++;
  }
}

/** Takes a chunk's result from a step's input. An encoder writes its part, and a mapping sends the result through its child. */
export async function takeChunkResult(step: StepCopy, result: ChunkResult): Promise<void> {
  const { partEntry, threadWork } = step;
  if (partEntry) {
    const writtenBefore = partEntry.counters.written;
    passResultOn(partEntry, result);
    partEntry.dispatch();
    step.counters.read += partEntry.counters.written - writtenBefore;
    return partEntry.deliver();
  }

  if (threadWork?.role !== 'encoder') return passResultOn(step, result);
  const { encoded } = countResult(step, result);
  if (encoded !== undefined) await threadWork.writer.write(encoded);
}
