import { diagram, type Annotation } from '../../formats/diagram.js';
import { htmlTable, markup, page, type Html } from '../../formats/html.js';
import { readXml } from '../../io/text/xml-file.js';
import { findingCodes, statuses } from '../../planner/findings/finding.js';
import { definitionOf } from '../../project/workspace.js';
import type { CheckedFile, CheckReport } from '../check/report.js';
import { readinessLine, todoLists } from './check-summary.js';

function fileSection({ path, status, findings }: CheckedFile, open: boolean): Html {
  const annotation = (name: string): Annotation | undefined => {
    const implied = findings.filter(({ step }) => step === name).map(({ code }) => findingCodes[code]);
    return implied.includes('unsupported')
      ? { tone: 'bad', text: 'unsupported' }
      : implied.includes('needs-setup')
        ? { tone: 'warning', text: 'needs setup' }
        : undefined;
  };
  const rows = findings.map(({ line, step, code, message }) => [line, step ?? '', code, message]);
  return markup`<details${open && markup` open`}><summary><span class="badge ${status}">${status}</span> ${path}</summary>
${status !== 'invalid' && diagram(definitionOf(readXml(path), path), annotation)}
${rows.length > 0 && htmlTable([['Line', 'Step', 'Code', 'Finding'], ...rows], 'r')}</details>\n`;
}

export function checkPage(report: CheckReport): string {
  const worstFirst = report.files.toSorted((a, b) => statuses.indexOf(b.status) - statuses.indexOf(a.status));
  const lists = todoLists(report).map(
    ({ title, items }) =>
      markup`<h2>${title}</h2>${htmlTable([['Files', ''], ...items.map(([subject, amount]) => [amount, subject])], 'r')}`,
  );
  return page(
    'Migration check',
    markup`<h1>Migration check</h1><p>${readinessLine(report)}</p>${lists}<h2>Files</h2>${worstFirst.map((file) => fileSection(file, worstFirst.length <= 10))}`,
  );
}
