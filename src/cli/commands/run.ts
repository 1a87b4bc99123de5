import { statSync } from 'node:fs';
import { writeLocalFile } from '../../io/local-files.js';
import { logLevels, type LogSink } from '../../sdk/log.js';
import { runSummary } from '../../tools/reports/run-summary.js';
import { runFile, type Progress } from '../../tools/run/run-file.js';
import { dedicateProcessToOneRun } from '../../tools/run/run-platform.js';
import { besideOptions } from '../beside-options.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { LiveProgress } from '../live-progress.js';
import { consoleSink, print, stderrSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { assignments, parameterOption, projectOf, projectOptions, refuseStrayUrls } from '../project-options.js';
import { supervisionOptions } from '../task-options.js';

const ALREADY_RUNNING = 3;

const options = {
  ...parameterOption,
  ...projectOptions,
  level: { choices: logLevels, defaultDescription: 'Basic', describe: 'How much to log' },
  'log-file': { type: 'string', describe: 'Also append the log to a file' },
  json: { type: 'boolean', describe: 'Print the outcome as JSON; the log goes to stderr' },
  report: { type: 'string', describe: 'Write an HTML page with the diagram, rows and time' },
  date: { type: 'string', defaultDescription: 'yesterday', describe: 'The business date, such as 2024-01-31' },
  ...supervisionOptions,
  ...besideOptions,
} as const;

const isTaskName = (word: string): boolean =>
  !/[\\/:]|\.(ktr|kjb|xml)$/i.test(word) && !statSync(word, { throwIfNoEntry: false })?.isFile();

export default defineCommand({
  usage: 'run <file> [arguments..]',
  summary: 'Run a .ktr or .kjb, or a task of samovar.yaml',
  options,
  async run(argv: Arguments<typeof options, { file: string; arguments?: string[] }>) {
    refuseStrayUrls(argv.arguments, argv.connection);
    if (argv.beside !== undefined) return (await import('../beside.js')).besideCommand(argv);
    const live = process.stderr.isTTY && !argv.json ? new LiveProgress() : undefined;
    const logFile = argv['log-file'] ? await (await import('../log-file.js')).openLogFile(argv['log-file']) : undefined;
    const toConsole = argv.json ? stderrSink : consoleSink;
    const onLog: LogSink = (line) => {
      live?.clear();
      toConsole(line);
      logFile?.sink(line);
    };
    const watcher = {
      signal: stopOnSignals(),
      onLog,
      onProgress: live && ((progress: Progress) => live.show(progress)),
    };
    const isTask = isTaskName(argv.file);
    const isSupervised = isTask || ['date', 'root', ...Object.keys(supervisionOptions)].some((key) => key in argv);
    const supervised = isSupervised
      ? await (await import('../tasks.js')).superviseRun(argv, isTask, watcher)
      : undefined;
    dedicateProcessToOneRun();
    const report =
      supervised?.report ??
      (await runFile(argv.file, {
        ...projectOf(argv),
        ...watcher,
        parameters: assignments('param', argv.param),
        arguments: argv.arguments,
        logLevel: argv.level,
      }));
    live?.clear();
    await logFile?.close();
    print(argv.json ? `${JSON.stringify(report)}\n` : runSummary(report));
    if (argv.report) writeLocalFile(argv.report, (await import('../../tools/reports/run-page.js')).runPage(report));
    if (report.ok) return 0;
    return supervised?.run.status === 'skipped' ? ALREADY_RUNNING : 1;
  },
});
