// Times whole workloads, and compares each with Kettle's recording or with another engine.
import { fetchPrograms } from '../../test/support/programs.js';
import { ensureWorkloadFiles } from '../data/workload-files.js';
import { Databases } from './databases.js';
import { estimateKettle, recordKettle } from './kettle.js';
import { measure, type Measurement } from './measure.js';
import { describeDifference } from './output.js';
import { findWorkloads, type Workload } from './workload.js';

interface Options {
  words: string[];
  runs: number;
  seed: number;
  scale: number;
  against?: string;
  record?: boolean;
}

const hasRecordedData = ({ seed, scale }: Options): boolean => seed === 1 && scale === 1;
const fastest = (runs: Measurement[]): Measurement | undefined => runs.toSorted((a, b) => a.seconds - b.seconds)[0];

function printLine(name: string, ...cells: (string | number | undefined)[]): void {
  console.log(name.padEnd(34) + cells.map((cell) => String(cell ?? '-').padStart(11)).join(''));
}

/** Prints the workload's line. Gives how many times as fast samovar is, if there is something to compare with. */
async function timeWorkload(workload: Workload, options: Options, databases: Databases): Promise<number | undefined> {
  const dataFolder = ensureWorkloadFiles(options.seed, options.scale);
  const ourRuns: Measurement[] = [];
  const otherRuns: Measurement[] = [];
  // The engines take turns, so that a busy moment slows both.
  for (let run = 0; run < Math.max(options.runs, workload.runs ?? 1); run++) {
    ourRuns.push(await measure('bin', workload, dataFolder, databases));
    if (options.against) otherRuns.push(await measure(options.against, workload, dataFolder, databases));
  }

  const ours = fastest(ourRuns) as Measurement;
  const other = fastest(otherRuns) ?? (hasRecordedData(options) ? estimateKettle(workload) : undefined);
  if (other && options.record) recordKettle(workload, other);
  const wrong = other && ourRuns.find(({ digest }) => digest !== other.digest);
  if (wrong) throw new Error(describeDifference(other, wrong));

  const ratio = other && other.seconds / ours.seconds;
  const otherCells = [other?.seconds.toFixed(2), other?.megabytes, ratio?.toFixed(2)];
  printLine(workload.name, ours.seconds.toFixed(2), ours.megabytes, ...otherCells);
  return ratio;
}

export async function timeWorkloads(options: Options): Promise<void> {
  const workloads = findWorkloads(options.words);
  if (!workloads.length) throw new Error(`No workload's name holds ${options.words.join(' or ')}.`);
  if (options.record && !hasRecordedData(options)) throw new Error('Kettle is recorded only at seed 1 and scale 1.');
  fetchPrograms(['time']);

  const other = options.against ? 'Other' : 'Kettle';
  printLine('Workload', 'Seconds', 'Peak MB', `${other} s`, `${other} MB`, 'Speed-up');
  const ratios: number[] = [];
  const databases = new Databases();
  for (const workload of workloads) {
    try {
      const ratio = await timeWorkload(workload, options, databases);
      if (ratio) ratios.push(ratio);
    } catch (error) {
      console.error(`${workload.name}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
  await databases.stop();

  if (!ratios.length) return;
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(`Over ${ratios.length} workloads, the geometric mean of the speed-ups is ${mean.toFixed(2)}.`);
}
