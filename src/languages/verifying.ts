import { ValueError } from '../values/value.js';

/** Runs `compile` to have it refuse what we lack. Any other fault is left for the run, since Kettle meets it only with a row. */
export function verifying(compile: () => unknown): void {
  try {
    compile();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
}
