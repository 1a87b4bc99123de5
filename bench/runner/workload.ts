import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { DatabaseKind } from './databases.js';

export const workloadsFolder = path.resolve('bench/workloads');

/** A folder of bench/workloads, with what its workload.json says. */
export interface Workload {
  name: string;
  folder: string;
  isJob: boolean;
  database?: DatabaseKind;
  /** A query that sums up the table which the workload writes. It ends in the table's name. */
  check?: string;
  /** The least number of runs, for a workload that is too short to time once. */
  runs?: number;
}

/** The workloads whose names hold one of the words, or all of them if there is no word. */
export function findWorkloads(words: string[]): Workload[] {
  return readdirSync(workloadsFolder)
    .filter((name) => existsSync(path.join(workloadsFolder, name, 'workload.json')))
    .filter((name) => !words.length || words.some((word) => name.includes(word)))
    .map((name) => {
      const folder = path.join(workloadsFolder, name);
      const spec = JSON.parse(readFileSync(path.join(folder, 'workload.json'), 'utf8'));
      return { ...spec, name, folder, isJob: existsSync(path.join(folder, 'main.kjb')) };
    });
}
