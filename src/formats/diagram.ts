import type { NodeDefinition } from '../document/definition.js';
import { entryNamed } from '../document/job.js';
import { stepNamed } from '../document/transformation.js';
import type { Definition } from '../project/workspace.js';
import { markup, type Html } from './html.js';

const colours = { plain: '#52606d', good: '#18794e', bad: '#c62a2f', warning: '#946800', faint: '#b8c1ca' };
const fills = { plain: '#f0f4f8', good: '#ddf3e4', bad: '#ffe0e0', warning: '#fff0c2', faint: '#fff' };
type Tone = keyof typeof colours;

/** What to show on a step or entry besides its name. */
export interface Annotation {
  text?: string;
  tone?: Tone;
  /** The id of its box, for links to it. */
  id?: string;
}

interface Arrow {
  from: NodeDefinition | undefined;
  to: NodeDefinition | undefined;
  tone: Tone;
  dashed: boolean;
}

/** Spoon's positions are spread out a little, since the labels here have more lines. */
const SPREAD = 1.25;
const HALF_ICON = 17;
const MARGIN_X = 85;
const MARGIN_TOP = 35;
const MARGIN_BOTTOM = 85;

function arrowsOf(definition: Definition): Arrow[] {
  if (definition.kind === 'job') {
    return definition.hops.map(({ from, fromCopy, to, toCopy, enabled, when }) => ({
      from: entryNamed(definition, from, fromCopy),
      to: entryNamed(definition, to, toCopy),
      tone: enabled ? ({ always: 'plain', success: 'good', failure: 'bad' } as const)[when] : 'faint',
      dashed: !enabled,
    }));
  }
  return definition.hops.map(({ from, to, enabled }) => {
    const source = stepNamed(definition, from);
    const carriesErrors = source?.errorHandling?.target === to;
    const tone = carriesErrors ? 'bad' : 'plain';
    return {
      from: source,
      to: stepNamed(definition, to),
      tone: enabled ? tone : 'faint',
      dashed: !enabled || carriesErrors,
    };
  });
}

/** Two or three letters for a type: `TableInput` is TI, `SET_VARIABLES` is SV. */
function initialsOf(node: NodeDefinition): string {
  if (node.type === 'SPECIAL') return 'isStart' in node && node.isStart ? '▶' : '·';
  const words = node.type.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? ['?'];
  return words.length > 1
    ? words
        .slice(0, 3)
        .map((word) => word[0].toUpperCase())
        .join('')
    : words[0].slice(0, 3);
}

/** Wraps a name onto at most two lines. */
function linesOf(name: string): string[] {
  const lines: string[] = name.trim().match(/\S.{0,17}(?=\s|$)|\S{1,18}/gu) ?? [];
  return lines.length > 2 ? [lines[0], `${lines[1]}…`] : lines;
}

/** Draws a transformation or job as an SVG, with its steps where Spoon placed them. */
export function diagram(
  definition: Definition,
  annotate: (name: string) => Annotation | undefined = () => undefined,
): Html {
  const arrows = arrowsOf(definition);
  const isOnHop = (node: NodeDefinition): boolean => arrows.some(({ from, to }) => from === node || to === node);
  const nodes: NodeDefinition[] =
    definition.kind === 'job' ? definition.entries : definition.steps.filter((step) => step.drawn || isOnHop(step));
  // A hand-written file may have no positions at all.
  const isPlaced = nodes.some(({ x, y }) => x !== nodes[0].x || y !== nodes[0].y);
  const left = Math.min(...nodes.map(({ x }) => x));
  const top = Math.min(...nodes.map(({ y }) => y));
  const places = new Map(
    nodes.map((node, i) => [
      node,
      {
        x: Math.round(MARGIN_X + (isPlaced ? (node.x - left) * SPREAD : 160 * i)),
        y: Math.round(MARGIN_TOP + (node.y - top) * SPREAD),
      },
    ]),
  );
  const width = Math.max(0, ...[...places.values()].map(({ x }) => x)) + MARGIN_X;
  const height = Math.max(0, ...[...places.values()].map(({ y }) => y)) + MARGIN_BOTTOM;

  const arrow = ({ from, to, tone, dashed }: Arrow): Html | undefined => {
    const start = from && places.get(from);
    const end = to && places.get(to);
    if (!start || !end) return undefined;
    const angle = Math.atan2(end.y - start.y, end.x - start.x);
    const toEdge = (HALF_ICON + 2) / Math.max(Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle)));
    const tip = Math.round(Math.hypot(end.x - start.x, end.y - start.y) - toEdge);
    return markup`<g transform="translate(${start.x} ${start.y}) rotate(${((angle * 180) / Math.PI).toFixed(2)})"><path d="M0 0H${tip - 7}" stroke="${colours[tone]}" stroke-width="1.4" stroke-dasharray="${dashed ? '5 4' : 'none'}"/><path d="M${tip} 0l-9 -4v8z" fill="${colours[tone]}"/></g>\n`;
  };

  const box = ([node, { x, y }]: [NodeDefinition, { x: number; y: number }]): Html => {
    const { text, tone = 'plain', id } = annotate(node.name) ?? {};
    const lines = linesOf(node.name);
    const label = (line: string, row: number, colour: string): Html =>
      markup`<text y="${HALF_ICON + 15 + 14 * row}" fill="${colour}" stroke="#fff" stroke-width="3" paint-order="stroke">${line}</text>`;
    return markup`<g${id && markup` id="${id}"`} transform="translate(${x} ${y})"><title>${node.name} (${node.type})</title><rect x="-${HALF_ICON}" y="-${HALF_ICON}" width="${2 * HALF_ICON}" height="${2 * HALF_ICON}" rx="7" fill="${fills[tone]}" stroke="${colours[tone]}" stroke-width="1.5"/><text y="4" font-weight="600" fill="${colours[tone]}">${initialsOf(node)}</text>${lines.map((line, row) => label(line, row, '#1f2933'))}${text && label(text, lines.length, colours[tone])}</g>\n`;
  };

  return markup`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${definition.name}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="system-ui, sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="#fff"/>
${arrows.map(arrow)}${[...places].map(box)}</svg>`;
}
