import { writeFileSync } from 'node:fs';
import { formatLogLine, logLevels, type LogSink } from '../../engine/log.js';
import { runFile } from '../../operations/run-file.js';
import { runSummary } from '../../report/run-summary.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { LiveProgress } from '../live-progress.js';
import { consoleSink, print, stopOnSignals } from '../process.js';
import { assignments, parameterOption, projectOf, projectOptions } from '../project-options.js';

const options = {
  ...parameterOption,
  ...projectOptions,
  level: { choices: logLevels, default: 'Basic', describe: 'How much to log' },
  'log-file': { type: 'string', describe: 'Also append the log to a file' },
  json: { type: 'boolean', describe: 'Print the outcome as JSON; the log goes to stderr' },
  report: { type: 'string', describe: 'Write an HTML page with the diagram, rows and time' },
} as const;

export default defineCommand({
  usage: 'run <file> [arguments..]',
  summary: 'Run a .ktr or .kjb',
  options,
  async run(argv: Arguments<typeof options, { file: string; arguments?: string[] }>) {
    const live = process.stderr.isTTY && !argv.json ? new LiveProgress() : undefined;
    const logFile = argv['log-file'] ? await (await import('../log-file.js')).openLogFile(argv['log-file']) : undefined;
    const toConsole: LogSink = argv.json ? (line) => print(formatLogLine(line), process.stderr) : consoleSink;
    const report = await runFile(argv.file, {
      ...projectOf(argv),
      parameters: assignments('param', argv.param),
      arguments: argv.arguments,
      signal: stopOnSignals(),
      logLevel: argv.level,
      onLog(line) {
        live?.clear();
        toConsole(line);
        logFile?.sink(line);
      },
      onProgress: live && ((progress) => live.show(progress)),
    });
    live?.clear();
    await logFile?.close();
    print(argv.json ? `${JSON.stringify(report)}\n` : runSummary(report));
    if (argv.report) writeFileSync(argv.report, (await import('../../report/run-page.js')).runPage(report));
    return report.ok ? 0 : 1;
  },
});
