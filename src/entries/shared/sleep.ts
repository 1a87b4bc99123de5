import { setTimeout as timeout } from 'node:timers/promises';

const LONGEST_TIMER = 2 ** 31 - 1;

/** Waits for any length of time, also beyond the limit of one timer. Throws if the signal fires first. */
export async function sleep(millis: number, signal: AbortSignal): Promise<void> {
  for (let left = millis; left > 0; left -= LONGEST_TIMER)
    await timeout(Math.min(left, LONGEST_TIMER), undefined, { signal });
}
