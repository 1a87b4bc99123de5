import { ValueError } from '../../values/value.js';

/**
 * Runs `compile` only to find unsupported features, for which it throws. Mistakes in the code itself are ignored here,
 * because Kettle reports them only when a row arrives.
 */
export function checkSupported(compile: () => unknown): void {
  try {
    compile();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
}
