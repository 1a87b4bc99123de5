import { diagram, type Annotation } from '../../formats/diagram.js';
import { markup, page, type Html } from '../../formats/html.js';
import type { ComparedFile } from '../diff/diff.js';
import { changeLines, fileHeading } from './diff-text.js';
import { plural } from './table.js';

const TONES = { added: 'good', removed: 'bad', renamed: 'warning', changed: 'warning' } as const;
const LINE_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '~': 'changed', '!': 'removed' };

const style = markup`<style>
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1rem } figure { margin: 0 }
figcaption { color: #52606d } h2 { overflow-wrap: anywhere }
pre { font-size: 13px; white-space: pre-wrap; overflow-wrap: anywhere } pre div { padding: 0 .5rem }
.added { background: #ddf3e4 } .removed { background: #ffe0e0 } .changed { background: #fff0c2 }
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

export function diffPage(files: readonly ComparedFile[]): string {
  const sections = files.map((file) => {
    const lines = changeLines(file).map((line) => markup`<div class="${LINE_CLASSES[line[0]] ?? ''}">${line}</div>`);
    return markup`<h2>${fileHeading(file)}</h2>${diagrams(file)}<pre>${lines}</pre>`;
  });
  return page(
    'What changed',
    markup`${style}<h1>What changed</h1><p>Changes in ${plural(files.length, 'file')}.</p>${sections}`,
  );
}
