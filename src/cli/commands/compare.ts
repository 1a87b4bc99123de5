import { rootVariables } from '../../tools/run/launch.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { configureProcess, stopOnSignals } from '../process.js';
import { projectOf, projectOptions, repeatable } from '../project-options.js';

const options = {
  key: { ...repeatable, demandOption: true, describe: 'A column that identifies a row' },
  ignore: { ...repeatable, describe: 'A column to leave out' },
  separator: { type: 'string', describe: "The files' separator, if the header does not show it" },
  encoding: { type: 'string', describe: 'The encoding of files without a byte order mark, if it is not UTF-8' },
  limit: { type: 'number', default: 50, describe: 'The most differences to list' },
  json: { type: 'boolean', describe: 'Print the comparison as JSON' },
  'env-file': projectOptions['env-file'],
} as const;

export default defineCommand({
  usage: 'compare <a> <b>',
  summary: 'Hold two files or tables (URL#table) against each other',
  options,
  async run(argv: Arguments<typeof options, { a: string; b: string }>) {
    configureProcess(projectOf(argv));
    const { compare } = await import('../../tools/compare/compare.js');
    const { comparisonText } = await import('../../tools/reports/comparison-text.js');
    const { key: keys, ignore: ignored = [], separator, encoding, limit } = argv;
    const a = rootVariables().expand(argv.a);
    const b = rootVariables().expand(argv.b);
    const comparison = await compare(a, b, { keys, ignored, separator, encoding, limit, signal: stopOnSignals() });
    print(`${argv.json ? JSON.stringify(comparison) : comparisonText(comparison)}\n`);
    return comparison.same ? 0 : 1;
  },
});
