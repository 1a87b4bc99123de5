import path from 'node:path';
import { findLocalFiles, writeLocalFile } from '../../io/local-files.js';
import type { LogSink } from '../../sdk/log.js';
import type { SandboxedRunOptions } from '../../tools/test/execute-file.js';
import type { Coverage } from '../../tools/test/observation.js';
import type { TestResult } from '../../tools/test/run-test.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { assignments, pairsOf, parameterOption, projectOf, projectOptions, repeatable } from '../project-options.js';
import { atLeastOne } from '../task-options.js';

const DEFAULT_ROWS = 10;

const options = {
  init: { type: 'string', describe: 'Write a test, and its snapshot, for a .ktr or .kjb, or tests for a folder' },
  rows: {
    type: 'number',
    implies: 'init',
    defaultDescription: '10',
    describe: 'With --init, the most rows to record from a reader',
  },
  mask: { ...repeatable, implies: 'init', describe: 'With --init, replace the recorded values of this field' },
  setup: {
    ...repeatable,
    implies: 'init',
    describe: 'With --init, run the steps of a connection on a database that this SQL sets up: NAME=FILE',
  },
  download: {
    ...repeatable,
    implies: 'init',
    describe: 'With --init, let a mocked entry deliver this file as it is now: ENTRY=FILE',
  },
  update: { type: 'boolean', describe: 'Accept the current results as the expected ones' },
  junit: { type: 'string', describe: 'Write the results as JUnit XML' },
  json: { type: 'boolean', describe: 'Print JSON' },
  coverage: { type: 'boolean', describe: 'List the steps and entries that no test reaches' },
  timeout: { type: 'number', default: 300, describe: 'Seconds that one test may take' },
  var: projectOptions.var,
  'env-file': projectOptions['env-file'],
  endpoint: projectOptions.endpoint,
  plugin: projectOptions.plugin,
  root: projectOptions.root,
  param: { ...parameterOption.param, implies: 'init' },
  connection: {
    ...projectOptions.connection,
    implies: 'init',
    describe: 'With --init, sample rows from a database: NAME=URL',
  },
} as const;

type TestArguments = Arguments<typeof options, { paths?: string[] }>;

/** Every test of a project would repeat the line that says which samovar.yaml applies. */
function withoutRepeats(sink: LogSink): LogSink {
  const told = new Set<string>();
  return (line) => {
    if (!told.has(line.text)) sink(line);
    told.add(line.text);
  };
}

function findTests(paths: readonly string[]): string[] {
  const files = findLocalFiles(paths, /\.test\.ya?ml$/i);
  if (!files.length) throw new Error(`There is no *.test.yaml file in ${paths.join(', ')}. Make one with --init FILE.`);
  return files;
}

async function writeTests(
  target: string,
  argv: TestArguments,
  given: SandboxedRunOptions,
): Promise<{ files: string[]; failures: TestResult[] }> {
  const { initTests } = await import('../../tools/test/init-all.js');
  return initTests(path.resolve(target), {
    ...given,
    parameters: assignments('param', argv.param),
    publicNames: Object.keys(assignments('var', argv.var)),
    maxRows: atLeastOne('rows', argv.rows ?? DEFAULT_ROWS),
    masked: argv.mask ?? [],
    setups: assignments('setup', argv.setup),
    downloads: pairsOf('download', argv.download),
  });
}

export default defineCommand({
  usage: 'test [paths..]',
  summary: 'Run the *.test.yaml files',
  options,
  async run(argv: TestArguments) {
    const { runTest } = await import('../../tools/test/run-test.js');
    const { coverageText, junitXml, resultText, testJson } = await import('../../tools/test/reports.js');
    const project = projectOf(argv);
    const { variables, endpoints, plugins, root } = project;
    const signal = stopOnSignals();
    const coverage: Coverage = new Map();
    const onLog = withoutRepeats(stderrSink);
    const common = { variables, endpoints, plugins, root, onLog, timeoutSeconds: argv.timeout, signal, coverage };
    const { files, failures } = argv.init
      ? await writeTests(argv.init, argv, { ...project, ...common })
      : { files: findTests(argv.paths?.length ? argv.paths : ['.']), failures: [] };

    const results: TestResult[] = [...failures];
    const say = argv.json ? (): void => undefined : print;
    for (const failure of failures) say(resultText(failure));
    for (const file of files) {
      if (signal.aborted) break;
      const result = await runTest(file, { ...common, update: argv.update || Boolean(argv.init) });
      results.push(result);
      say(resultText(result));
    }
    const failed = results.filter(({ problems }) => problems.length).length;
    if (argv.coverage || argv.init) say(coverageText(coverage));
    if (argv.junit) writeLocalFile(argv.junit, junitXml(results));
    if (argv.json) print(testJson(results, coverage));
    say(`\n${results.length - failed} passed, ${failed} failed\n`);
    return failed ? 1 : 0;
  },
});
