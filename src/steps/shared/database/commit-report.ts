import type { Database } from '../../../database/database.js';
import type { Step } from '../../../sdk/index.js';

/**
 * A step's counters include rows that are not committed yet. So when it fails or is stopped, this logs how many were
 * committed.
 */
export class CommitReport {
  /** Whether the step has begun to write. */
  isDue = false;
  /** The number of rows that count as output although the table refused them. */
  ignored = 0;
  #output = 0;
  #updated = 0;

  constructor(
    private readonly step: Step,
    database: Database,
  ) {
    step.onClose((outcome) => {
      if (outcome !== 'failed' || !this.isDue || database.isShared) return;
      const warning = database.isInDoubt
        ? ' The last statement got no answer, so later rows may be committed too.'
        : '';
      step.log.minimal(`Committed before the failure: O=${this.#output}, U=${this.#updated}.${warning}`);
    });
  }

  committed(): void {
    this.#output = this.step.counters.output - this.ignored;
    this.#updated = this.step.counters.updated;
  }
}
