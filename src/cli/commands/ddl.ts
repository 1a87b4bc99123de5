import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { assignments, parameterOption, projectOf, projectOptions } from '../project-options.js';

const options = {
  ...projectOptions,
  ...parameterOption,
  connect: { type: 'boolean', describe: 'Read the live schemas, and print only what they lack' },
  dialect: { type: 'string', describe: 'Write for this kind of database, such as postgresql or oracle' },
  json: { type: 'boolean', describe: 'Print the statements as JSON' },
} as const;

export default defineCommand({
  usage: 'ddl <file>',
  summary: "Print the CREATE and ALTER statements that a file's outputs need",
  options,
  async run(argv: Arguments<typeof options, { file: string }>) {
    const { ddl } = await import('../../tools/ddl/ddl.js');
    const { ddlProblems, ddlScript } = await import('../../tools/reports/ddl-script.js');
    const { connect, dialect } = argv;
    const parameters = assignments('param', argv.param);
    const report = await ddl(argv.file, { ...projectOf(argv), parameters, connect, dialect, onLog: stderrSink });
    const problems = ddlProblems(report);
    print(argv.json ? `${JSON.stringify(report)}\n` : ddlScript(report));
    if (!argv.json) for (const problem of problems) print(`${problem}\n`, process.stderr);
    return problems.length ? 1 : 0;
  },
});
