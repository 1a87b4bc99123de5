import { History } from '../../src/service/history/history.js';
import { DAY } from '../../src/values/zone.js';
import { recordedRun } from '../../test/support/recorded-runs.js';

/** A run's details are as large as those of a job with this many steps. */
const STEPS = 12;
const RUNS_A_DAY = 4;

/** Fills an empty history with the runs of some tasks, back from yesterday. One in fifty has failed. */
export async function writePastRuns(location: string, tasks: string[], runs: number): Promise<void> {
  const history = await History.open(location);
  const isEmpty = !(await history.list(1)).length;
  const counters = { input: 0, output: 0, read: 120_000, written: 120_000, updated: 0, rejected: 0, errors: 0 };
  const steps = Array.from({ length: STEPS }, (_, i) => ({
    ...{ file: '/etl/load.ktr', transformation: 'load', step: `Step ${i}`, type: 'Dummy', seconds: 1.234 },
    ...counters,
  }));
  for (let left = isEmpty ? runs - 1 : -1; left >= 0; left--) {
    const turn = Math.floor(left / tasks.length);
    const startedAt = Date.now() - ((turn + 1) * DAY) / RUNS_A_DAY;
    const date = new Date(startedAt - DAY).toISOString().slice(0, 10);
    const failure = left % 51 ? {} : { status: 'failed', message: 'At "Step 3": The connection was lost.' };
    const more = { startedAt, seenAt: startedAt + 60_000, steps, rows: counters.read, ...failure };
    await history.save(recordedRun(tasks[left % tasks.length], date, more));
  }
  await history.close();
}
