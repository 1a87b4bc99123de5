import { findingCodes, statuses } from '../../planner/findings/finding.js';
import { countSubjects, type CheckReport } from '../check/report.js';
import { count, plural, printable, table } from './table.js';

const SHOWN = 15;

export function readinessLine({ files }: CheckReport): string {
  const counts = statuses.map((status) => ({ status, amount: files.filter((file) => file.status === status).length }));
  const share = Math.floor((100 * counts[0].amount) / files.length);
  return `${plural(files.length, 'file')}, ${share}% ready: ${counts.map(({ status, amount }) => `${count(amount)} ${status}`).join(', ')}.`;
}

/** Lists what must be done before the files can run. Each item has the number of files that it affects. */
function todoLists(report: CheckReport): { title: string; items: [string, number][] }[] {
  return [
    { title: 'Blocking the most files', items: countSubjects(report, 'unsupported-type', 'unsupported-setting') },
    { title: 'Variables to supply', items: countSubjects(report, 'missing-variable') },
    { title: 'Connections to supply', items: countSubjects(report, 'missing-connection') },
    { title: 'Packages to install', items: countSubjects(report, 'missing-driver') },
    { title: 'Paths to map or create', items: countSubjects(report, 'windows-path', 'missing-path') },
    { title: 'Files to supply', items: countSubjects(report, 'missing-child') },
    { title: 'Tables and columns to create', items: countSubjects(report, 'missing-table', 'missing-column') },
    {
      title: "Steps whose output may differ from Kettle's (see docs/differences.md)",
      items: countSubjects(report, 'differs-from-kettle'),
    },
  ].filter(({ items }) => items.length);
}

export function checkSummary(report: CheckReport): string {
  const files = report.files.flatMap(({ path, status, findings }) => [
    `${status.padEnd(12)} ${printable(path)}`,
    ...findings
      .filter(({ code }) => code !== 'differs-from-kettle')
      .map(({ code, line, step, message }) => {
        const label = findingCodes[code] === 'ready' ? `note ${code}` : code;
        return printable(`  ${path}:${line} ${label}${step === null ? '' : ` [${step}]`}: ${message}`);
      }),
  ]);
  const lists = todoLists(report).flatMap(({ title, items }) => [
    '',
    `${title}:`,
    ...table(
      items.slice(0, SHOWN).map(([subject, amount]) => ['', plural(amount, 'file'), subject]),
      'lr',
    ),
    ...(items.length > SHOWN ? [`  and ${items.length - SHOWN} more`] : []),
  ]);
  return `${[...files, ...lists, '', readinessLine(report)].join('\n')}\n`;
}

/** An env file to fill in and pass to `--env-file`. */
export function starterEnvFile(report: CheckReport): string {
  const subjects = (...codes: Parameters<typeof countSubjects>[1][]): string[] =>
    countSubjects(report, ...codes).map(([subject]) => printable(subject));
  const paths = subjects('windows-path', 'missing-path');
  const lines = [
    '# Fill in the values and remove the # signs, then pass this file to --env-file.',
    ...subjects('missing-variable').map((name) => `# ${name}=`),
    ...(paths.length ? [`# SAMOVAR_MAP_PATH='${paths.map((path) => `${path}=./data`).join(';')}'`] : []),
    ...subjects('missing-connection').map((name) => `# Also give --connection '${name}=URL'`),
  ];
  return `${lines.join('\n')}\n`;
}
