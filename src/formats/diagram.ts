import type { NodeDefinition } from '../document/definition.js';
import { entryNamed } from '../document/job.js';
import { stepNamed } from '../document/transformation.js';
import type { Definition } from '../project/workspace.js';
import { widthOf } from '../values/text.js';
import { markup, type Html } from './html.js';
import { wrap } from './wrap-text.js';

const colours = {
  plain: '#52606d',
  good: '#18794e',
  bad: '#c62a2f',
  warning: '#946800',
  active: '#0b5cad',
  faint: '#b8c1ca',
};
const fills = {
  plain: '#f0f4f8',
  good: '#ddf3e4',
  bad: '#ffe0e0',
  warning: '#fff0c2',
  active: '#e5f0fb',
  faint: '#fff',
};
type Tone = keyof typeof colours;

/** What to show on a step or entry besides its name. */
export interface Annotation {
  text?: string;
  tone?: Tone;
  /** The id of its box, for links to it. */
  id?: string;
  /** Whether it is drawn as a stack, because it has run another file. */
  hasChild?: boolean;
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
const MARGIN_BOTTOM = 95;
/** The width of a column of a label. A CJK character takes two. */
const COLUMN = 6.5;
const COLUMNS = { least: 6, most: 20 };
/** The height that a label of three lines needs, with the line of its annotation. */
const LABEL_HEIGHT = 60;

interface Place {
  x: number;
  y: number;
}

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

/** The columns and lines that a node's neighbours leave for its name. */
function roomAt(place: Place, all: readonly Place[]): { columns: number; lines: number } {
  const others = all.map(({ x, y }) => ({ across: Math.abs(x - place.x), down: y - place.y }));
  const beside = others.filter(({ across, down }) => across > 2 * HALF_ICON && Math.abs(down) < LABEL_HEIGHT);
  const width = Math.min(...beside.map(({ across }) => across - COLUMN));
  const columns = Math.max(COLUMNS.least, Math.min(COLUMNS.most, Math.floor(width / COLUMN)));
  const below = others.filter(({ across, down }) => across < (columns * COLUMN) / 2 + HALF_ICON && down > 0);
  return { columns, lines: below.some(({ down }) => down < LABEL_HEIGHT + 2 * HALF_ICON + 8) ? 2 : 3 };
}

/** Wraps a text, and ends it with an ellipsis if it needs more lines than there are. */
function linesOf(text: string, columns: number, most: number): string[] {
  const lines = wrap(text, columns);
  if (lines.length <= most) return lines;
  const last = [...lines[most - 1]];
  while (widthOf(last.join('')) > columns - 2) last.pop();
  return [...lines.slice(0, most - 1), `${last.join('').trimEnd()}…`];
}

/** An annotation that is too wide for one line breaks after its first comma, so that no number loses its unit. */
function notesOf(text: string, columns: number): string[] {
  const [, first, rest] = /^(.+?), (.+)$/.exec(text) ?? [];
  if (!rest || widthOf(text) <= columns) return linesOf(text, columns, 2);
  return [first, rest].flatMap((part) => linesOf(part, columns, 1));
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

  const box = ([node, { x, y }]: [NodeDefinition, Place]): Html => {
    const { text = '', tone = 'plain', id, hasChild } = annotate(node.name) ?? {};
    const room = roomAt({ x, y }, [...places.values()]);
    const lines = linesOf(node.name, room.columns, room.lines);
    const notes = notesOf(text, room.columns);
    const label = (line: string, row: number, colour: string): Html =>
      markup`<text y="${HALF_ICON + 15 + 14 * row}" fill="${colour}" stroke="#fff" stroke-width="3" paint-order="stroke">${line}</text>`;
    const square = (shift: number): Html =>
      markup`<rect x="${shift - HALF_ICON}" y="${-shift - HALF_ICON}" width="${2 * HALF_ICON}" height="${2 * HALF_ICON}" rx="7" fill="${fills[tone]}" stroke="${colours[tone]}" stroke-width="1.5"/>`;
    return markup`<g${id && markup` id="${id}"`} transform="translate(${x} ${y})" data-name="${node.name}"><title>${node.name} (${node.type})</title>${hasChild && square(4)}${square(0)}<text y="4" font-weight="600" fill="${colours[tone]}">${initialsOf(node)}</text>${lines.map((line, row) => label(line, row, '#1f2933'))}${notes.map((note, row) => label(note, lines.length + row, colours[tone]))}</g>\n`;
  };

  return markup`<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${definition.name}" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="system-ui, sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="#fff"/>
${arrows.map(arrow)}${[...places].map(box)}</svg>`;
}
