import { readLocalFile, writeLocalFile } from '../../io/local-files.js';
import type { Version } from '../../tools/diff/versions.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { projectOptions } from '../project-options.js';

const options = {
  json: { type: 'boolean', describe: 'Print the changes as JSON' },
  markdown: { type: 'boolean', conflicts: 'json', describe: 'Print the changes for a pull request' },
  html: { type: 'string', describe: 'Write one HTML page with the diagrams before and after' },
  plugin: projectOptions.plugin,
} as const;

/** git gives its diff driver a path, and then a file, a hash and a mode for each side. A renamed file has two more arguments. */
const isFromGit = (values: readonly string[]): boolean => values.length === 7 || values.length === 9;

/** A side that does not exist is the null device. */
const gitVersion = (file: string): Version =>
  new Map(['/dev/null', 'nul'].includes(file) ? [] : [['', readLocalFile(file)]]);

export default defineCommand({
  usage: 'diff <old> <new> [more..]',
  summary: 'Compare two files, folders or git revisions by what they do',
  options,
  async run(argv: Arguments<typeof options, { old: string; new: string; more?: string[] }>) {
    const values = [argv.old, argv.new, ...(argv.more ?? [])];
    if (values.length > 2 && !isFromGit(values)) throw new Error('Name just two files, folders or revisions.');
    const { compareSides, compareVersions, withoutDefinitions } = await import('../../tools/diff/diff.js');
    const { diffMarkdown, diffText } = await import('../../tools/reports/diff-text.js');
    const project = { plugins: argv.plugin };
    const files = isFromGit(values)
      ? await compareVersions(gitVersion(values[1]), gitVersion(values[4]), values[7] ?? values[0], project)
      : await compareSides(argv.old, argv.new, project);

    if (argv.json) print(`${JSON.stringify({ files: files.map(withoutDefinitions) })}\n`);
    else print(argv.markdown ? diffMarkdown(files) : diffText(files));
    if (argv.html) writeLocalFile(argv.html, (await import('../../tools/reports/diff-page.js')).diffPage(files));
    // git takes any other code for a failure of its driver.
    return files.length && !isFromGit(values) ? 1 : 0;
  },
});
