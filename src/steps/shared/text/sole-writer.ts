import type { Step } from '../../../sdk/index.js';
import { isStream } from '../../../io/output-file.js';
import type { Sink } from '../../../io/sink.js';

const writersOf = ({ run }: Step): Map<string, Step> =>
  run.shared('writer of each text file', () => new Map<string, Step>());

/** Whether no other step has written to a file. One that had nothing to write must not replace it. */
export const isOwnFile = (target: string, step: Step): boolean => (writersOf(step).get(target) ?? step) === step;

/** Guards a file that several steps replace: the last to end would win, and the rows of the others be lost. */
export function soleWriter(sink: Sink, target: string, step: Step): Sink {
  if (isStream(target)) return sink;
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
