/** Thrown in a step or entry to unwind it once its run has been stopped. */
export class Stopped extends Error {
  constructor() {
    super('The run was stopped.');
  }
}

export const isStop = (error: unknown): boolean =>
  error instanceof Stopped || (error instanceof Error && error.name === 'AbortError');

/** Ends a source as if it had no more rows. */
export class EnoughRows extends Error {}
