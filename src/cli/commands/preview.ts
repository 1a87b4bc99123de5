import { table } from '../../tools/reports/table.js';
import { toJson } from '../../values/json.js';
import { isNumericType } from '../../values/value.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { assignments, parameterOption, projectOf, projectOptions } from '../project-options.js';

const options = {
  step: { type: 'string', demandOption: true, describe: 'The step whose rows to show' },
  rows: { type: 'number', default: 20, describe: 'How many rows to show' },
  json: { type: 'boolean', describe: 'Print fields and rows as JSON' },
  ...parameterOption,
  ...projectOptions,
} as const;

export default defineCommand({
  usage: 'preview <file>',
  summary: "Show a step's first rows, running only what feeds it, with writers off",
  options,
  async run(argv: Arguments<typeof options, { file: string }>) {
    if (!(argv.rows >= 1)) throw new Error('--rows must be 1 or more.');
    const { preview } = await import('../../tools/preview.js');
    const parameters = assignments('param', argv.param);
    const { layout, rows } = await preview(argv.file, argv.step, {
      ...projectOf(argv),
      parameters,
      limit: argv.rows,
      onLog: stderrSink,
      signal: stopOnSignals(),
    });
    const fields = layout.fields.map(({ name, type }) => ({ name, type }));
    const cells = rows.map((row) => fields.map(({ type }, i) => toJson(row[i], type)));
    const alignment = fields.map(({ type }) => (isNumericType(type) ? 'r' : 'l')).join('');
    const lines = table(
      [
        layout.names,
        fields.map(({ type }) => type),
        ...cells.map((row) => row.map((cell) => String(cell ?? '<null>'))),
      ],
      alignment,
    );
    print(`${argv.json ? JSON.stringify({ fields, rows: cells }) : lines.join('\n')}\n`);
    return 0;
  },
});
