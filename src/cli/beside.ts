import type { InferredOptionTypes } from 'yargs';
import { maskSecrets } from '../project/secrets.js';
import { runBeside } from '../tools/beside/beside.js';
import type { TestDatabaseChoice } from '../tools/beside/test-databases.js';
import { besideText } from '../tools/reports/beside-text.js';
import type { besideOptions } from './beside-options.js';
import { print, stderrSink } from './print.js';
import { stopOnSignals } from './process.js';
import { assignments, projectOf, type projectOptions } from './project-options.js';
import { supervisionOptions } from './task-options.js';

type BesideArguments = InferredOptionTypes<typeof besideOptions & typeof projectOptions> & {
  file: string;
  arguments?: string[];
  param?: string[];
  json?: boolean;
};

const OTHER_OPTIONS = ['level', 'log-file', 'report', 'date', ...Object.keys(supervisionOptions)];

function testDatabasesOf(argv: BesideArguments): Record<string, TestDatabaseChoice> {
  const throwaways = new Map<string, { setupFiles: string[] }>();
  for (const word of argv.throwaway ?? []) {
    const [name, file] = word.split(/=(.*)/s);
    throwaways.set(name, { setupFiles: [...(throwaways.get(name)?.setupFiles ?? []), ...(file ? [file] : [])] });
  }
  const kettle = assignments('kettle-db', argv['kettle-db']);
  const samovar = assignments('samovar-db', argv['samovar-db']);
  const named = Object.keys({ ...kettle, ...samovar }).map((name): [string, TestDatabaseChoice] => {
    if (!kettle[name] || !samovar[name] || throwaways.has(name))
      throw new Error(`Give "${name}" either --throwaway, or both --kettle-db and --samovar-db.`);
    return [name, { kettle: kettle[name], samovar: samovar[name] }];
  });
  return Object.fromEntries([...throwaways, ...named]);
}

/** `samovar run --beside`. Gives the exit code. */
export async function besideCommand(argv: BesideArguments): Promise<number> {
  const other = OTHER_OPTIONS.find((name) => name in argv);
  if (other) throw new Error(`--beside does not go with --${other}.`);
  const report = await runBeside(argv.file, {
    ...projectOf(argv),
    pdiFolder: argv.beside ?? '',
    parameters: assignments('param', argv.param),
    arguments: argv.arguments ?? [],
    testDatabases: testDatabasesOf(argv),
    ignored: argv.ignore ?? [],
    signal: stopOnSignals(),
    onLog: stderrSink,
    onStart: (engine) => print(`Running on ${engine === 'kettle' ? 'Kettle' : engine}.\n`, process.stderr),
  });
  const masked = (_: string, value: unknown): unknown => (typeof value === 'string' ? maskSecrets(value) : value);
  print(argv.json ? `${JSON.stringify(report, masked)}\n` : maskSecrets(besideText(report)));
  return report.ok ? 0 : 1;
}
