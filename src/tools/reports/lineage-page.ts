import { Html, markup, page } from '../../formats/html.js';
import type { LineageNode } from '../lineage/graph.js';
import type { LineageReport } from '../lineage/lineage.js';
import { Questions } from '../lineage/questions.js';
import { lineageScript } from './lineage-script.js';
import { plural } from './table.js';

/** Something that the page lists and draws. */
interface Item extends Pick<LineageNode, 'id' | 'kind' | 'name' | 'detail' | 'parent'> {
  isEntryPoint?: boolean;
  /** The names of a file's steps, to search by. */
  steps?: string[];
  unknown: string[];
}

/** The two ends, the kind, and the steps on the way. */
type Arrow = [from: number, to: number, kind: string, steps: string];

const style = markup`<style>
body { max-width: none; margin: 0; padding: 0; display: grid; grid-template-columns: 21rem minmax(0, 1fr); height: 100vh }
nav { display: flex; flex-direction: column; gap: .5rem; padding: 1rem; border-right: 1px solid #e4e7eb; min-height: 0 }
main { overflow: auto; padding: 1rem 1.5rem } h1, nav p { margin: 0 } h2 { margin: 0; font-size: 1.3rem; overflow-wrap: anywhere }
h3 { font-size: 1rem; margin: 1.2rem 0 .2rem } input { font: inherit; padding: .4rem } small, nav p { color: #52606d }
#found { overflow: auto } #found a { display: block; padding: .1rem .4rem; border-left: 4px solid var(--line); margin: 2px 0 }
#found small { display: block; font-size: 11px } td:first-child a { overflow-wrap: normal }
a { color: inherit; text-decoration: none; overflow-wrap: anywhere } a:hover, td a { color: #0b5cad }
.job { --fill: #ece3fb; --line: #7c4dcc } .transformation { --fill: #dcebfd; --line: #2b6cb0 }
.table, .column { --fill: #ddf3e4; --line: #18794e } .file, .url { --fill: #fff0c2; --line: #946800 }
.connection, .variable, .program { --fill: #eef0f2; --line: #7b8794 }
.drawing { overflow: auto; max-height: 62vh; border: 1px solid #e4e7eb; border-radius: 6px; margin-top: .5rem }
svg { max-width: none; border: 0; display: block; margin: auto } svg text { font-size: 12px; fill: #1f2933 } svg .under { font-size: 10px; fill: #52606d }
rect { fill: var(--fill); stroke: var(--line) } .chosen rect { stroke-width: 3 } .faulty rect { stroke: #c62a2f; stroke-dasharray: 4 3 }
svg > path { fill: none; stroke: #9aa5b1; marker-end: url(#tip) } svg > .calls { stroke: #7c4dcc; stroke-dasharray: 5 3 }
svg > .lit { stroke: #1f2933; stroke-width: 2 }
</style>`;

function itemsAndArrows({ graph, entryPoints }: LineageReport): { items: Item[]; arrows: Arrow[] } {
  const questions = new Questions(graph);
  const { nodes } = graph;
  const reasonsIn = (step: LineageNode): string[] =>
    questions.partsOf(step, 'unknown').map(({ name }) => (step.name ? `${step.name}: ${name}` : name));
  const isShown = ({ kind, name }: LineageNode): boolean =>
    kind === 'column' ? name !== '*' : !/^(step|field|rows|unknown)$/.test(kind);
  const fileOf = (id: number): number => (nodes[id].kind === 'step' ? (nodes[id].parent as number) : id);
  const arrows = graph.edges
    .filter(({ kind }) => kind === 'reads' || kind === 'writes' || kind === 'calls')
    .map(({ from, to, kind }): Arrow => [fileOf(from), fileOf(to), kind, nodes[kind === 'reads' ? to : from].name]);

  const items = nodes.filter(isShown).map((node): Item => {
    if (node.kind !== 'column') {
      const steps = questions.partsOf(node, 'step');
      const unknown = [...new Set(steps.flatMap(reasonsIn))];
      return { ...node, isEntryPoint: entryPoints.includes(node.name), steps: steps.map(({ name }) => name), unknown };
    }
    const unknown = new Set<string>();
    for (const { node: source, dependence, via } of questions.related(node, 'back', 0)) {
      const steps = dependence === 'value' ? via.map(({ step }) => step).join(' → ') : '';
      if (source.kind === 'column') arrows.push([source.id, node.id, dependence, steps]);
      if (source.kind === 'unknown') unknown.add(`${via[0].file}, ${via[0].step}: ${source.name}`);
    }
    return { ...node, unknown: [...unknown] };
  });
  return { items, arrows };
}

export function lineagePage(report: LineageReport): string {
  // No name can end the element, or open a comment in it.
  const data = new Html(JSON.stringify(itemsAndArrows(report)).replaceAll('<', '\\u003c'));
  const tables = report.graph.nodes.filter(({ kind }) => kind === 'table').length;
  const body = markup`${style}<nav><h1>Lineage</h1><p>${plural(report.files.length, 'file')}, ${plural(tables, 'table')}</p>
<input type="search" aria-label="Search" placeholder="File, step, table, column or variable" autofocus>
<div id="found"></div></nav><main></main><script type="application/json" id="data">${data}</script>`;
  return page('Lineage', body, lineageScript);
}
