import { writeLocalFile } from '../../io/local-files.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { assignments, parameterOption, projectOf, projectOptions } from '../project-options.js';

const options = {
  table: { type: 'string', describe: 'Say who writes and who reads a table, file or URL' },
  column: { type: 'string', describe: 'Trace TABLE.COLUMN back to its sources and on to what it feeds' },
  json: { type: 'boolean', describe: 'Print the answer as JSON' },
  html: { type: 'string', describe: 'Write one HTML page with a searchable graph' },
  ...parameterOption,
  ...projectOptions,
} as const;

export default defineCommand({
  usage: 'lineage <paths..>',
  summary: 'Show what files call, read and write, and where a column comes from',
  options,
  async run(argv: Arguments<typeof options, { paths: string[] }>) {
    const { lineage } = await import('../../tools/lineage/lineage.js');
    const { lineageText } = await import('../../tools/reports/lineage-text.js');
    const { table, column } = argv;
    const report = await lineage(argv.paths, {
      ...projectOf(argv),
      parameters: assignments('param', argv.param),
      table,
      column,
    });
    const { tables, columns } = report;
    if (!report.files.length) throw new Error(`There is no .ktr or .kjb file in ${argv.paths.join(', ')}.`);
    if (argv.html) writeLocalFile(argv.html, (await import('../../tools/reports/lineage-page.js')).lineagePage(report));

    const isFound = tables?.length !== 0 && columns?.length !== 0;
    if (argv.json) print(`${JSON.stringify((tables ?? columns) ? { tables, columns } : report)}\n`);
    else print(isFound ? lineageText(report) : `No file is known to use ${tables?.length === 0 ? table : column}.\n`);
    return isFound ? 0 : 1;
  },
});
