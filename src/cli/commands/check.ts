import { existsSync, writeFileSync } from 'node:fs';
import { KETTLE_FILE } from '../../document/file-names.js';
import { writeLocalFile } from '../../io/local-files.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print, stderrSink } from '../print.js';
import { projectOf, projectOptions } from '../project-options.js';

const options = {
  ...projectOptions,
  json: { type: 'boolean', describe: 'Print the findings as JSON' },
  sarif: { type: 'string', describe: 'Write the findings as SARIF, for code review. Without a file, print them' },
  strict: { type: 'boolean', describe: 'Fail on files that need setup, too' },
  connect: { type: 'boolean', describe: 'Also check tables and SQL against the live databases, read-only' },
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
    if (argv.sarif === '' && argv.json)
      throw new Error('Both --json and --sarif would be printed. Give --sarif a file.');
    if (KETTLE_FILE.test(argv.sarif ?? ''))
      throw new Error(`--sarif would overwrite ${argv.sarif}. Put it after the paths.`);
    const { check } = await import('../../tools/check/check.js');
    const { checkSummary, starterEnvFile } = await import('../../tools/reports/check-summary.js');
    const report = await check(argv.paths, { ...projectOf(argv), connect: argv.connect, onLog: stderrSink });
    if (!report.files.length) throw new Error(`There is no .ktr or .kjb file in ${argv.paths.join(', ')}.`);
    const sarif =
      argv.sarif === undefined ? '' : (await import('../../tools/reports/check-sarif.js')).checkSarif(report);
    if (argv.sarif === '') print(sarif);
    else print(argv.json ? `${JSON.stringify(report)}\n` : checkSummary(report));
    if (argv.sarif) writeLocalFile(argv.sarif, sarif);
    if (argv.html) writeLocalFile(argv.html, (await import('../../tools/reports/check-page.js')).checkPage(report));
    if (argv['starter-env']) writeFileSync(argv['starter-env'], starterEnvFile(report), { flag: 'wx' });
    return (await import('../../tools/check/report.js')).hasFailed(report, argv.strict) ? 1 : 0;
  },
});
