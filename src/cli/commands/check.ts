import { existsSync, writeFileSync } from 'node:fs';
import { writeLocalFile } from '../../io/local-files.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { projectOf, projectOptions } from '../project-options.js';

const options = {
  ...projectOptions,
  json: { type: 'boolean', describe: 'Print the findings as JSON' },
  html: { type: 'string', describe: 'Write one HTML page with diagrams' },
  'starter-env': { type: 'string', describe: 'Write a new env file that lists what to supply' },
} as const;

export default defineCommand({
  usage: 'check <paths..>',
  summary: 'Find what it takes to run files, without running them',
  options,
  async run(argv: Arguments<typeof options, { paths: string[] }>) {
    if (argv['starter-env'] && existsSync(argv['starter-env']))
      throw new Error(`${argv['starter-env']} is there already, and may have been filled in. Name a new file.`);
    const { check } = await import('../../tools/check/check.js');
    const { checkSummary, starterEnvFile } = await import('../../tools/reports/check-summary.js');
    const report = await check(argv.paths, { ...projectOf(argv), onLog: stderrSink });
    if (!report.files.length) throw new Error(`There is no .ktr or .kjb file in ${argv.paths.join(', ')}.`);
    print(argv.json ? `${JSON.stringify(report)}\n` : checkSummary(report));
    if (argv.html) writeLocalFile(argv.html, (await import('../../tools/reports/check-page.js')).checkPage(report));
    if (argv['starter-env']) writeFileSync(argv['starter-env'], starterEnvFile(report), { flag: 'wx' });
    return report.files.some(({ status }) => status === 'unsupported' || status === 'invalid') ? 1 : 0;
  },
});
