import { messageOf } from '../../values/errors.js';
import type { PlatformSettings } from '../../values/platform.js';

/** The tasks that a script thread can run. Each takes plain data and a caller for the run's services. */
export const tasks = {
  rowScript: async () => (await import('../javascript/row-script.js')).runRowScript,
  javaClass: async () => (await import('../java/transform-class.js')).runClass,
  jobScript: async () => (await import('../javascript/job-script.js')).runJobScript,
};

export type TaskName = keyof typeof tasks;
export type Task<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;

export interface TaskRequest {
  task: TaskName;
  input: unknown;
  platform: PlatformSettings;
}

/** A message from the script thread: a call of a service, or the outcome of the task. */
export type Message =
  { service: string; values: unknown[]; waits: boolean } | { result: unknown } | { failure: string };

/** The answer to a service call. The script thread sleeps until it arrives. */
export type Answer = { value: unknown } | { error: string };

/** A service's failure that users' code may catch. Any other failure ends the task. */
export class CatchableError extends Error {}

export async function withCatchableErrors<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new CatchableError(messageOf(error));
  }
}
