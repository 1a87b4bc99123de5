import path from 'node:path';
import { findLocalFiles, writeLocalFile } from '../../io/local-files.js';
import type { LogSink } from '../../sdk/log.js';
import type { Coverage } from '../../tools/test/observation.js';
import type { TestResult } from '../../tools/test/run-test.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { assignments, parameterOption, projectOf, projectOptions, repeatable } from '../project-options.js';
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
  update: { type: 'boolean', describe: 'Accept the current results as the expected ones' },
  junit: { type: 'string', describe: 'Write the results as JUnit XML' },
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

export default defineCommand({
  usage: 'test [paths..]',
  summary: 'Run the *.test.yaml files',
  options,
  async run(argv: Arguments<typeof options, { paths?: string[] }>) {
    const { runTest } = await import('../../tools/test/run-test.js');
    const { coverageText, junitXml, resultText } = await import('../../tools/test/reports.js');
    const project = projectOf(argv);
    const parameters = assignments('param', argv.param);
    const publicNames = Object.keys(assignments('var', argv.var));
    const told = new Set<string>();
    const tellOnce: LogSink = (line) => {
      if (!told.has(line.text)) stderrSink(line);
      told.add(line.text);
    };
    const signal = stopOnSignals();
    const coverage: Coverage = new Map();
    const { variables, endpoints, plugins, root } = project;
    const common = {
      variables,
      endpoints,
      plugins,
      root,
      onLog: tellOnce,
      timeoutSeconds: argv.timeout,
      signal,
      coverage,
    };
    const paths = argv.paths?.length ? argv.paths : ['.'];
    const init = argv.init && (await import('../../tools/test/init-all.js'));
    const recording = { maxRows: atLeastOne('rows', argv.rows ?? DEFAULT_ROWS), masked: argv.mask ?? [] };
    const { files, failures } = init
      ? await init.initTests(path.resolve(argv.init ?? ''), {
          ...project,
          ...common,
          ...recording,
          parameters,
          publicNames,
        })
      : { files: findLocalFiles(paths, /\.test\.ya?ml$/i), failures: [] };
    if (!files.length && !init)
      throw new Error(`There is no *.test.yaml file in ${paths.join(', ')}. Make one with --init FILE.`);

    const results: TestResult[] = [...failures];
    for (const failure of failures) print(resultText(failure));
    for (const file of files) {
      if (signal.aborted) break;
      const result = await runTest(file, { ...common, update: argv.update || Boolean(init) });
      results.push(result);
      print(resultText(result));
    }
    const failed = results.filter(({ problems }) => problems.length).length;
    if (argv.coverage || init) print(coverageText(coverage));
    if (argv.junit) writeLocalFile(argv.junit, junitXml(results));
    print(`\n${results.length - failed} passed, ${failed} failed\n`);
    return failed ? 1 : 0;
  },
});
