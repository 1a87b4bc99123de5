import type { Database } from '../../../database/database.js';
import type { Step } from '../../../sdk/index.js';

/** The counters go on past the last commit, so when a step fails or is stopped, this logs how much of them is in the table. */
export class CommitReport {
  /** Whether the step has set out to write. */
  isDue = false;
  /** Rows that count as output though the table refused them. */
  ignored = 0;
  #output = 0;
  #updated = 0;

  constructor(
    private readonly step: Step,
    database: Database,
  ) {
    step.onClose((outcome) => {
      if (outcome !== 'failed' || !this.isDue || database.isShared) return;
      const doubt = database.isInDoubt ? ' The last statement got no answer, so later rows may be committed too.' : '';
      step.log.minimal(`Committed before the failure: O=${this.#output}, U=${this.#updated}.${doubt}`);
    });
  }

  committed(): void {
    this.#output = this.step.counters.output - this.ignored;
    this.#updated = this.step.counters.updated;
  }
}
