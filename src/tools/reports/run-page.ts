import { diagram, type Annotation } from '../../formats/diagram.js';
import { htmlTable, markup, page, type Html } from '../../formats/html.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { Workspace } from '../../project/workspace.js';
import type { Progress, RunReport } from '../run/run-file.js';
import { bottleneckOf, rowsOf } from '../run/statistics.js';
import { figuresOf, verdict } from './run-summary.js';
import { duration, plural } from './table.js';

/** A diagram of each file that has run so far, with rows and time, and the bottleneck marked. */
export function runDiagrams({ steps, entries }: Progress, workspace = new Workspace()): Html {
  const slowest = bottleneckOf({ steps, entries });
  const annotation = (file: string, name: string): Annotation => {
    const step = steps.find((each) => each.file === file && each.step === name);
    if (step) {
      const text = `${plural(rowsOf(step), 'row')}, ${duration(step.seconds)}`;
      if (step.errors) return { text, tone: 'bad' };
      return { text, tone: step === slowest ? 'warning' : 'plain' };
    }

    const entry = entries.find((each) => each.file === file && each.entry === name);
    if (!entry) return { tone: 'faint' };
    const text = duration(entry.seconds);
    if (entry.ok === false) return { text, tone: 'bad' };
    return { text, tone: entry.ok && entry !== slowest ? 'good' : 'warning' };
  };
  const files = new Set([...entries, ...steps].map(({ file }) => file));
  // A file on a server is not fetched again.
  return markup`${[...files]
    .filter((file) => !isRemote(file))
    .map((file) => {
      const definition = workspace.load(file);
      return markup`<h2>${definition.name}</h2>${diagram(definition, (name) => annotation(file, name))}`;
    })}`;
}

export const runFigures = (progress: Progress): Html =>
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
