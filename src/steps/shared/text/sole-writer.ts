import type { Step } from '../../../sdk/index.js';
import { isDevice } from '../../../io/file-system/names.js';
import type { Sink } from '../../../io/streams/sink.js';

const writersOf = ({ run }: Step): Map<string, Step> =>
  run.shared('writer of each text file', () => new Map<string, Step>());

/** Whether no other step has written to a file. A step that wrote nothing must not replace another step's file. */
export const isOwnFile = (target: string, step: Step): boolean => (writersOf(step).get(target) ?? step) === step;

/**
 * Throws if a second step writes to the same file. Otherwise the last one to end would replace the rows of the others.
 */
export function soleWriter(sink: Sink, target: string, step: Step): Sink {
  if (isDevice(target)) return sink;
  let hasWritten = false;
  function claim(): void {
    const other = writersOf(step).get(target);
    if (other?.name === step.name)
      throw new Error(`Several copies of the step would overwrite ${target}. Put the copy number in the file's name.`);
    if (other)
      throw new Error(`The step "${other.name}" writes ${target} too. Have both append, or give each its own file.`);
    writersOf(step).set(target, step);
    hasWritten = true;
  }
  return {
    write(bytes) {
      if (!hasWritten) claim();
      return sink.write(bytes);
    },
    commit: () => sink.commit(),
    discard: () => sink.discard(),
  };
}
