import type { Outcome, Step } from '../../sdk/index.js';
import type { Draft } from '../../io/draft.js';

/** The files that a step copy has written whole. They replace the previous ones together, when all copies have ended. */
class HeldDrafts {
  #isReady = false;
  readonly #drafts = new Map<string, { draft: Draft; isWanted: () => boolean }>();

  constructor(private readonly step: Step) {
    // Unlike `onClose`, this runs after the closers that end the last files, even if one of them adds it.
    step.closers.push((outcome) => this.#close(outcome));
  }

  add(draft: Draft, isWanted: () => boolean): void {
    this.#drafts.get(draft.name)?.draft.discard();
    this.#drafts.set(draft.name, { draft, isWanted });
  }

  async #close(outcome: Outcome): Promise<void> {
    try {
      if (outcome === 'failed') return;
      this.#isReady = true;
      if (outcome === 'done' && this.step.copies > 1) await this.#otherCopies();
      for (const { draft, isWanted } of this.#drafts.values()) if (isWanted()) await draft.publish();
    } finally {
      for (const { draft } of this.#drafts.values()) draft.discard();
    }
  }

  #otherCopies(): Promise<void> {
    const { run, name } = this.step;
    const isBusy = (copy: Step): boolean => {
      const held = heldByStep(copy).get(copy);
      return !copy.finishedAt && !(held && held.#isReady);
    };
    const busy = (): Step[] => run.copiesOf(name).filter(isBusy);
    run.wakeAll();
    return this.step.waitFor(() => !busy().length, busy);
  }
}

const heldByStep = ({ run }: Step): Map<Step, HeldDrafts> =>
  run.shared('held drafts', () => new Map<Step, HeldDrafts>());

/**
 * For the `hold` of an output file: it appears only when its step ends, and not if that fails. `isWanted` is asked just
 * before.
 */
export function heldUntilEnd(step: Step, isWanted = (): boolean => true): (draft: Draft) => void {
  return (draft) => {
    const held = heldByStep(step).get(step) ?? new HeldDrafts(step);
    heldByStep(step).set(step, held);
    held.add(draft, isWanted);
  };
}
