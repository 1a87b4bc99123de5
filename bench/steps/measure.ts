import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { grid, ktr } from '../../test/support/files.js';
import type { BenchField } from '../data/step-rows.js';
import { csvTags, type Recipe, type Tags } from './recipe.js';

const urlOf = (file: string): string => pathToFileURL(file).href;

/** Node's arguments for each way to run a file. */
export const interfaces = {
  pan: (file: string) => [path.resolve('dist/pan.js'), `-file=${file}`, '-level=Error'],
  run: (file: string) => [path.resolve('dist/samovar.js'), 'run', file, '--level', 'Error'],
  library: (file: string) => [
    '--input-type=module',
    '--eval',
    `import { run } from '${urlOf('dist/index.js')}';
     const { failure } = await run('${file}');
     if (failure) throw new Error(failure.message);`,
  ],
};

interface Usage {
  seconds: number;
  megabytes: number;
}

/** Times recipes on the file `rows.csv` of a folder. */
export class StepTimer {
  readonly #folder: string;
  readonly #sources: Record<string, Tags>;
  readonly #sourceSeconds = new Map<string, number>();

  constructor(
    dataFolder: string,
    fields: BenchField[],
    private readonly via: keyof typeof interfaces,
  ) {
    this.#folder = path.join(dataFolder, 'work');
    const rows = { type: 'CsvInput', ...csvTags('../rows.csv', fields) };
    const few = [...'ABC'].map((kind) => [kind, `Carmen Boris ${kind}`]);
    this.#sources = { Rows: rows, Twin: rows, Few: grid('Few', ['kind', 'label'], few) };
  }

  /** What the whole process uses, and how much of that time goes to starting and to the sources. */
  measure(type: string, { tags, from = ['Rows'], to = [], madeBy, child }: Recipe): Usage & { sourceSeconds: number } {
    const chain = (steps: Tags[]): string => ktr(steps.map((step) => ({ name: step.type, ...step })));
    rmSync(this.#folder, { recursive: true, force: true });
    mkdirSync(this.#folder);
    if (child) writeFileSync(path.join(this.#folder, 'child.ktr'), chain(child));
    if (madeBy) this.#run(chain([this.#sources.Rows, ...madeBy]));

    const sources = from.map((name) => ({ ...this.#sources[name], name }));
    const steps = [...sources, { name: 'Timed', type, ...tags }, ...to.map((name) => ({ name, type: 'Dummy' }))];
    const hops = [...from.map((name) => [name, 'Timed']), ...to.map((name) => ['Timed', name])];
    const sourceSeconds = this.#secondsOf(ktr([...sources, { name: 'Idle', type: 'Dummy' }], { hops: [] }));
    return { ...this.#run(ktr(steps, { hops })), sourceSeconds };
  }

  /** The best of three, since every figure depends on it. */
  #secondsOf(sources: string): number {
    const seconds = this.#sourceSeconds.get(sources) ?? Math.min(...[1, 2, 3].map(() => this.#run(sources).seconds));
    this.#sourceSeconds.set(sources, seconds);
    return seconds;
  }

  #run(transformation: string): Usage {
    writeFileSync(path.join(this.#folder, 'timed.ktr'), transformation);
    const command = ['--import', urlOf('bench/steps/report-usage.js'), ...interfaces[this.via]('timed.ktr')];
    const { status, output } = spawnSync(process.execPath, command, {
      cwd: this.#folder,
      // One thread, so that the start of others is not taken for a step's work.
      env: { SAMOVAR_THREADS: '1', ...process.env, TZ: 'America/New_York' },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(`${output[1]}${output[2]}`.trim());
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3] as string) as NodeJS.ResourceUsage;
    return { seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
  }
}
