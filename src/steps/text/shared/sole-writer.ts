import type { StepCopy } from '../../../engine/step-copy.js';
import type { Sink } from '../../../files/sink.js';

/** Guards a file that several steps replace: the last to end would win, even if it had nothing to write. */
export function soleWriter(sink: Sink, target: string, step: StepCopy): Sink {
  if (target.startsWith('/dev/')) return sink;
  const writers = step.run.shared('last writer of each text file', () => new Map<string, StepCopy>());
  let hasWritten = false;
  return {
    write(bytes) {
      const other = hasWritten ? undefined : writers.get(target);
      if (other?.name === step.name)
        throw new Error(
          `Several copies of the step would overwrite ${target}. Put the copy number in the file's name.`,
        );
      if (other)
        step.log.write('Minimal', `The step "${other.name}" writes ${target} too. Only the last to end is kept.`);
      if (!hasWritten) writers.set(target, step);
      hasWritten = true;
      return sink.write(bytes);
    },
    commit: () => (hasWritten || !writers.has(target) ? sink.commit() : sink.discard()),
    discard: () => sink.discard(),
  };
}
