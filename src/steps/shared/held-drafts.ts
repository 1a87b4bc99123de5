import type { Draft } from '../../io/file-system/provider.js';
import type { Outcome, Step } from '../../sdk/index.js';

/** The files that a step copy has written whole. They replace the previous ones together, when all copies have ended. */
class HeldDrafts {
  readonly #drafts = new Map<string, { draft: Draft; isWanted: () => boolean }>();

  constructor(private readonly step: Step) {
    // This must run after the closers that end the last files, even if one of those closers gets here first.
    step.afterClose((outcome) => this.#close(outcome));
  }

  add(draft: Draft, isWanted: () => boolean): void {
    this.#drafts.get(draft.name)?.draft.discard();
    this.#drafts.set(draft.name, { draft, isWanted });
  }

  async #close(outcome: Outcome): Promise<void> {
    try {
      if (outcome === 'failed') return;
      if (outcome === 'done' && this.step.copies > 1) await this.step.waitForCopies();
      for (const { draft, isWanted } of this.#drafts.values()) if (isWanted()) await draft.publish();
    } finally {
      for (const { draft } of this.#drafts.values()) draft.discard();
    }
  }
}

const heldByStep = new WeakMap<Step, HeldDrafts>();

/**
 * Gives the `hold` of an output file that appears only when its step ends, and not if the step fails. `isWanted` is
 * asked just before the file would appear.
 */
export function heldUntilEnd(step: Step, isWanted = (): boolean => true): (draft: Draft) => void {
  return (draft) => {
    const held = heldByStep.get(step) ?? new HeldDrafts(step);
    heldByStep.set(step, held);
    held.add(draft, isWanted);
  };
}
