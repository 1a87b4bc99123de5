import { diagram, type Annotation } from '../../formats/diagram.js';
import { htmlTable, markup, page, type Html } from '../../formats/html.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { Workspace, type Definition } from '../../project/workspace.js';
import type { Progress, RunReport } from '../run/run-file.js';
import { bottleneckOf, rowsOf } from '../run/statistics.js';
import { figuresOf, verdict } from './run-summary.js';
import { duration, plural } from './table.js';

/** The diagram of one file of a run, with rows and time, and with the failures and the bottleneck marked. */
export function runDiagram(definition: Definition, run: Progress & Pick<RunReport, 'failure'>): Html {
  const { steps, entries, calls = [], failure } = run;
  const { file } = definition;
  const slowest = bottleneckOf({ steps, entries });
  const annotation = (name: string): Annotation => {
    const step = steps.find((each) => each.file === file && each.step === name);
    if (step) {
      const text = `${plural(rowsOf(step), 'row')}, ${duration(step.seconds)}`;
      if (step.errors) return { text, tone: 'bad' };
      return step === slowest ? { text: `${text}, slowest`, tone: 'warning' } : { text };
    }

    const entry = entries.find((each) => each.file === file && each.entry === name);
    if (!entry) return { tone: failure?.file === file && failure.step === name ? 'bad' : 'faint' };
    const text = duration(entry.seconds);
    if (entry.ok === undefined) return { text, tone: 'active' };
    if (!entry.ok) return { text, tone: 'bad' };
    return entry === slowest ? { text: `${text}, slowest`, tone: 'warning' } : { text, tone: 'good' };
  };
  const hasChild = (name: string): boolean => calls.some((call) => call.file === file && call.caller === name);
  return diagram(definition, (name) => ({ ...annotation(name), hasChild: hasChild(name) }));
}

function runDiagrams(report: RunReport): Html[] {
  const workspace = new Workspace();
  const files = new Set([...report.entries, ...report.steps].map(({ file }) => file));
  // A file on a server is not fetched again.
  return [...files]
    .filter((file) => !isRemote(file))
    .map((file) => workspace.load(file))
    .map((definition) => markup`<h2>${definition.name}</h2>${runDiagram(definition, report)}`);
}

const runFigures = (progress: Progress): Html =>
  markup`${figuresOf(progress).map(({ title, cells, alignment }) => markup`<h2>${title}</h2>${htmlTable(cells, alignment)}`)}`;

export function runPage(report: RunReport): string {
  const status = report.ok ? 'succeeded' : 'failed';
  return page(
    `${report.name}: ${status}`,
    markup`<h1>${report.name} <span class="badge ${status}">${status}</span></h1>
<p>Started ${report.startedAt}. ${verdict(report).join(' ')}</p>
${runDiagrams(report)}${runFigures(report)}`,
  );
}
