// Runs a workload once, as a whole pan or kitchen process.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findProgram } from '../../test/support/programs.js';
import type { Database, Databases } from './databases.js';
import { readOutput, type Output } from './output.js';
import type { Workload } from './workload.js';

interface Usage {
  seconds: number;
  megabytes: number;
}

export type Measurement = Usage & Output;

/** Each line of setup.sql is one statement. */
async function setUp(database: Database, { folder }: Workload, dataFolder: string): Promise<void> {
  const script = readFileSync(path.join(folder, 'setup.sql'), 'utf8').replaceAll('${DATA}', dataFolder);
  for (const statement of script.trim().split('\n')) await database.query(statement);
}

function launch(engine: string, { folder, isJob }: Workload, home: string, variables: object): Usage {
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    KETTLE_HOME: home,
    LC_ALL: 'C.UTF-8',
    TZ: 'Asia/Shanghai',
    PENTAHO_DI_JAVA_OPTIONS: Object.entries(variables)
      .map(([name, value]) => `-D${name}=${value}`)
      .join(' '),
  };
  const launcher = path.resolve(engine, isJob ? 'kitchen.sh' : 'pan.sh');
  const file = path.join(folder, isJob ? 'main.kjb' : 'main.ktr');
  const memoryFile = path.join(home, 'peak-kilobytes');
  const time = findProgram('time').file;

  const started = performance.now();
  const run = spawnSync(time, ['-f', '%M', '-o', memoryFile, launcher, `-file=${file}`], {
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  const seconds = (performance.now() - started) / 1000;
  if (run.error) throw run.error;
  if (run.status !== 0)
    throw new Error(`${launcher} exited with ${run.status}: ${(run.stderr || run.stdout).trim().slice(-300)}`);
  return { seconds, megabytes: Math.round(Number(readFileSync(memoryFile, 'utf8')) / 1024) };
}

/** `engine` is a folder with a pan.sh and a kitchen.sh. */
export async function measure(
  engine: string,
  workload: Workload,
  dataFolder: string,
  databases: Databases,
): Promise<Measurement> {
  const database = workload.database && (await databases.create(workload.database));
  const home = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
  try {
    const outFolder = path.join(home, 'out');
    mkdirSync(outFolder);
    if (database) await setUp(database, workload, dataFolder);
    const usage = launch(engine, workload, home, { DATA: dataFolder, OUT: outFolder, ...database?.variables });
    return { ...usage, ...(await readOutput(outFolder, database, workload.check)) };
  } finally {
    rmSync(home, { recursive: true, force: true });
    await database?.close();
  }
}
