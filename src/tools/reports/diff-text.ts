import type { FileChange } from '../diff/diff.js';
import type { PartChange } from '../diff/part-changes.js';
import type { SettingChange } from '../diff/setting-changes.js';
import { printable } from './table.js';

const SIGNS = { added: '+', removed: '-', renamed: '~', changed: '~' };

const fileHeading = ({ path, action, oldPath }: FileChange): string =>
  action === 'moved' ? `${path}: moved from ${oldPath}` : `${path}: ${action}`;

function partHeading({ action, kind, name, oldName, type }: PartChange): string {
  if (kind === 'settings') return "~ The file's own settings";
  const subject = `${SIGNS[action]} ${kind[0].toUpperCase()}${kind.slice(1)} ${kind === 'hop' ? name : `"${name}"`}`;
  return `${subject}${type ? ` (${type})` : ''}${oldName === undefined ? '' : `, renamed from "${oldName}"`}`;
}

/** Every line starts with a sign or a blank, as in a unified diff. */
function settingLines({ label, old, new: now, patch }: SettingChange): string[] {
  const shown = (text: string): string => text || '(empty)';
  if (patch)
    return [
      `    ${label}:`,
      ...patch.map((line) => (line[0] === '@' ? `      ${line}` : `${line[0]}     ${line.slice(1)}`)),
    ];
  if (old === undefined) return [`+   ${label}: ${shown(now ?? '')}`];
  if (now === undefined) return [`-   ${label}: ${shown(old)}`];
  return [`    ${label}: ${old === now ? 'changed' : `${shown(old)} → ${shown(now)}`}`];
}

export function changeLines({ problem, changes }: FileChange): string[] {
  const lines = changes.flatMap((change) => [partHeading(change), ...change.settings.flatMap(settingLines)]);
  if (problem) lines.push(`! It cannot be compared: ${problem}`);
  return lines.map((line) => printable(line.replaceAll('\t', '  ')));
}

export const diffText = (files: readonly FileChange[]): string =>
  files.map((file) => [printable(fileHeading(file)), ...changeLines(file), ''].join('\n')).join('\n');

/** Backticks that no text within can end. */
const fenceFor = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

/** For a pull request. All that comes from the files is within code, so it cannot be read as markup. */
export function diffMarkdown(files: readonly FileChange[]): string {
  if (!files.length) return 'No Kettle file has changed in meaning.\n';
  const sections = files.map((file) => {
    const heading = printable(fileHeading(file));
    const body = changeLines(file).join('\n');
    const short = fenceFor(heading, 1);
    const long = fenceFor(body, 3);
    return `### ${short} ${heading} ${short}\n${body && `\n${long}diff\n${body}\n${long}\n`}`;
  });
  return sections.join('\n');
}
