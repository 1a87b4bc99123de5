import { diagram, type Annotation } from '../../formats/diagram.js';
import { markup, page, type Html } from '../../formats/html.js';
import type { ComparedFile } from '../diff/diff.js';
import { changeLines } from './diff-text.js';
import { plural } from './table.js';

const TONES = { added: 'good', removed: 'bad', renamed: 'warning', changed: 'warning' } as const;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '~': 'changed', '!': 'removed' };

/** With more files than this, each is folded to its heading. */
const MOST_OPENED = 5;

// Two diagrams stand side by side only where both fit at their own size.
const style = markup`<style>
body { max-width: 1500px } .sides { display: flex; flex-wrap: wrap; gap: .5rem 1rem } figure { margin: 0; max-width: 100% }
figcaption, .amount { color: #52606d } .amount { float: right; margin-left: 1rem; font-size: .9em }
details { border-bottom: 1px solid #e4e7eb } details[open] { margin-bottom: 0; padding-bottom: 1rem } summary { padding: .4rem 0 }
details[open] > summary { font-weight: 600 } .plain { margin: 0; padding: .4rem 0 .4rem 1.05em; border-bottom: 1px solid #e4e7eb }
pre { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere } pre div { padding: 0 .5rem }
.added { background: #ddf3e4 } .removed { background: #ffe0e0 } .changed { background: #fff0c2 }
.badge { color: inherit; min-width: 6em } .badge.moved { background: #dcebfd }
</style>`;

function diagrams({ definitions, changes }: ComparedFile): Html | undefined {
  if (!definitions) return undefined;
  const [before, after] = definitions();
  function annotation(name: string, isOld: boolean): Annotation | undefined {
    const { action } =
      changes.find((change) => {
        const shownName = isOld ? (change.oldName ?? change.name) : change.name;
        return change.type && shownName === name && change.action !== (isOld ? 'added' : 'removed');
      }) ?? {};
    return action && { text: action, tone: TONES[action] };
  }
  return markup`<div class="sides">
<figure><figcaption>Before</figcaption>${diagram(before, (name) => annotation(name, true))}</figure>
<figure><figcaption>After</figcaption>${diagram(after, (name) => annotation(name, false))}</figure></div>`;
}

function fileSection(file: ComparedFile, isOpen: boolean): Html {
  const { path, action, oldPath, changes } = file;
  const heading = markup`<span class="badge ${action}">${action}</span> ${path}${oldPath && ` (from ${oldPath})`}`;
  const lines = changeLines(file).map((line) => markup`<div class="${LINE_CLASSES[line[0]] ?? ''}">${line}</div>`);
  if (!lines.length) return markup`<p class="plain">${heading}</p>\n`;
  const amount = changes.length ? plural(changes.length, 'change') : 'cannot be compared';
  return markup`<details${isOpen && markup` open`}><summary><span class="amount">${amount}</span>${heading}</summary>
<pre>${lines}</pre>${diagrams(file)}</details>\n`;
}

function summaryOf(files: readonly ComparedFile[]): string {
  const amounts = ['changed', 'added', 'removed', 'moved'].flatMap((action) => {
    const amount = files.filter((file) => file.action === action).length;
    return amount ? `${plural(amount, 'file')} ${action}` : [];
  });
  return amounts.length ? `${amounts.join(', ')}.` : 'No Kettle file has changed in meaning.';
}

export function diffPage(files: readonly ComparedFile[]): string {
  const isOpen = files.filter(({ action }) => action === 'changed').length <= MOST_OPENED;
  const sections = files.map((file) => fileSection(file, isOpen));
  return page('What changed', markup`${style}<h1>What changed</h1><p>${summaryOf(files)}</p>${sections}`);
}
