import { ValueError } from './value.js';

/** Does work whose depth of recursion depends on a user's text. If the stack overflows, throws `reason`. */
export function withinStack<T>(reason: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof RangeError && error.message.includes('call stack') ? new ValueError(reason) : error;
  }
}
