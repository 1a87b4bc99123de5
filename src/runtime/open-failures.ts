import type { EntryNode } from '../document/job.js';
import type { Failure } from '../sdk/result.js';

/** An error that sent a job down a red hop. All the branches that follow from it share this. */
export interface Incident {
  entry: EntryNode;
  isRecovered: boolean;
}

/**
 * Kettle calls a job a success if its last entry succeeds, even one that only mails the news of a failure. This keeps the
 * failures in whose place a job has done no work.
 */
export class OpenFailures {
  /** By entry, so that a loop takes no more memory with each turn. */
  readonly #open = new Map<EntryNode, { failure: Failure; incidents: number }>();

  get first(): Failure | undefined {
    return this.#open.values().next().value?.failure;
  }

  add(entry: EntryNode, failure: Failure): Incident {
    const open = this.#open.get(entry) ?? { failure, incidents: 0 };
    open.incidents++;
    this.#open.set(entry, open);
    return { entry, isRecovered: false };
  }

  recover(incident: Incident): void {
    const open = this.#open.get(incident.entry);
    if (incident.isRecovered || !open) return;
    incident.isRecovered = true;
    if (--open.incidents === 0) this.#open.delete(incident.entry);
  }
}
