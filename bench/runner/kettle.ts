// Kettle's recorded time, memory and output for each workload, at seed 1 and scale 1.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Measurement } from './measure.js';
import { workloadsFolder, type Workload } from './workload.js';

/** `yardstick` is the time that the fixed piece of work took on the machine of the recording. */
type Recording = Omit<Measurement, 'sample'> & { yardstick: number };

const recordingsFile = path.join(workloadsFolder, 'kettle.json');
const readRecordings = (): Record<string, Recording> => JSON.parse(readFileSync(recordingsFile, 'utf8'));
const sampleFileOf = ({ folder }: Workload): string => path.join(folder, 'kettle-sample.txt');

/** Seconds for a fixed piece of work, by which recorded times are scaled to a faster or slower machine. */
function yardstick(): number {
  const once = (): number => {
    const started = performance.now();
    const totals = new Map<string, number>();
    for (let i = 0; i < 1e6; i++) {
      const key = `${(i * 7919) % 50_000},${i}`.split(',')[0];
      totals.set(key, (totals.get(key) ?? 0) + i);
    }
    return (performance.now() - started) / 1000;
  };
  return Math.min(once(), once(), once());
}

/** What Kettle would do on this machine, or undefined if the workload has no recording. */
export function estimateKettle(workload: Workload): Measurement | undefined {
  const recording = readRecordings()[workload.name];
  if (!recording) return undefined;
  return {
    ...recording,
    seconds: (recording.seconds * yardstick()) / recording.yardstick,
    sample: readFileSync(sampleFileOf(workload), 'utf8').split('\n').slice(0, -1),
  };
}

export function recordKettle(workload: Workload, { seconds, megabytes, digest, sample }: Measurement): void {
  const recording = {
    seconds: Number(seconds.toFixed(3)),
    megabytes,
    digest,
    yardstick: Number(yardstick().toFixed(4)),
  };
  writeFileSync(recordingsFile, `${JSON.stringify({ ...readRecordings(), [workload.name]: recording }, null, 2)}\n`);
  writeFileSync(sampleFileOf(workload), `${sample.join('\n')}\n`);
}
