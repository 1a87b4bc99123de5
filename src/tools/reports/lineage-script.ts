/** Runs in the lineage page. Names reach the page only as text nodes. */
export const lineageScript = String.raw`
const data = JSON.parse(document.getElementById('data').textContent);
const items = new Map(data.items.map((item) => [item.id, { ...item, into: [], outOf: [], columns: [] }]));
for (const [from, to, kind, steps] of data.arrows) {
  const arrow = { from: items.get(from), to: items.get(to), kind, steps };
  arrow.from.outOf.push(arrow);
  arrow.to.into.push(arrow);
}
for (const item of items.values()) items.get(item.parent)?.columns.push(item);

const [WIDTH, HEIGHT, ACROSS, DOWN, DEPTH, MOST_DRAWN, MOST_LISTED] = [210, 36, 255, 44, 3, 30, 150];
const isFile = ({ kind }) => kind === 'job' || kind === 'transformation';
const isPath = (item) => isFile(item) || item.kind === 'file';
const shortName = (item) => (isPath(item) && item.name.split(/[\\/]/).at(-1)) || item.name;
const fullName = (item) => (item.kind === 'column' ? shortName(items.get(item.parent)) + '.' : '') + item.name;
const clipped = (text, length) => (text.length > length ? text.slice(0, length - 1) + '…' : text);

function caption(item) {
  if (item.kind === 'column') return shortName(items.get(item.parent));
  if (item.kind === 'table') return 'table in ' + item.detail;
  return item.detail ?? item.kind;
}

function make(tag, attributes, ...children) {
  const isSvg = tag.startsWith('svg:');
  const element = isSvg ? document.createElementNS('http://www.w3.org/2000/svg', tag.slice(4)) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const linkTo = (item, text) => make('a', { href: '#' + item.id, title: fullName(item) }, text ?? (item.kind === 'column' ? fullName(item) : shortName(item)));

const folderOf = (item) => item.name.split(/[\\/]/).slice(-3, -1).join('/');
const namesakes = new Map();
for (const item of items.values()) namesakes.set(shortName(item), (namesakes.get(shortName(item)) ?? 0) + 1);

const GROUPS = [
  ['Entry points', (item) => item.isEntryPoint],
  ['Tables', (item) => item.kind === 'table'],
  ['Jobs and transformations', (item) => isFile(item) && !item.isEntryPoint],
  ['Files and URLs', (item) => item.kind === 'file' || item.kind === 'url'],
  ['Columns', (item, words) => item.kind === 'column' && words.length],
  ['Connections, variables and programs', (item) => /connection|variable|program/.test(item.kind)],
];
const search = document.querySelector('input');

function list() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = (item) => [fullName(item), ...(item.steps ?? [])].join('\n').toLowerCase();
  const found = [...items.values()].filter((item) => words.every((word) => textOf(item).includes(word)));
  const lines = GROUPS.flatMap(([heading, takes]) => {
    const group = found.filter((item) => takes(item, words)).sort((a, b) => shortName(a).localeCompare(shortName(b)));
    const links = group.slice(0, MOST_LISTED).map((item) => {
      const link = make('a', { href: '#' + item.id, class: item.kind, title: fullName(item) }, shortName(item));
      if (item.kind === 'column' || item.detail) link.append(make('small', {}, caption(item)));
      else if (isPath(item) && namesakes.get(shortName(item)) > 1) link.append(make('small', {}, folderOf(item)));
      return link;
    });
    if (group.length > MOST_LISTED) links.push(make('p', {}, 'Search to find the others.'));
    return group.length ? [make('h3', {}, heading + ' (' + group.length + ')'), ...links] : [];
  });
  document.getElementById('found').replaceChildren(...(lines.length ? lines : ['Nothing has that name.']));
}

const isSetting = ({ kind }) => /connection|variable|program/.test(kind);

/** The columns of the drawing: what leads to the chosen item on its left, and what it leads to on its right. */
function layersAround(chosen) {
  const placed = new Set([chosen]);
  let left = 0;
  function side(arrowsOf, end) {
    const layers = [[chosen]];
    while (layers.length <= DEPTH) {
      const isFirst = layers.length === 1;
      // Further out, the callers of each writer and reader would hide the way of the data.
      const follows = ({ kind }) => /reads|writes|value/.test(kind) || (kind === 'calls' && isFile(chosen) && (isFirst || chosen.kind === 'job'));
      const near = layers.at(-1).flatMap((item) => arrowsOf(item).filter(follows).map((arrow) => arrow[end]));
      const next = [...new Set(near)].filter((item) => !placed.has(item) && !isSetting(item));
      if (!next.length) break;
      left += Math.max(0, next.length - MOST_DRAWN);
      layers.push(next.slice(0, MOST_DRAWN));
      for (const item of layers.at(-1)) placed.add(item);
    }
    return layers.slice(1);
  }
  // A file that both reads and writes a table is drawn on the side of writing.
  const written = isFile(chosen) && side((item) => item.outOf, 'to');
  const before = side((item) => item.into, 'from');
  const after = written || side((item) => item.outOf, 'to');
  return { layers: [...before.reverse(), [chosen], ...after], left };
}

/** Each box stands as near as it can to the first box that leads to it from the middle, so that few arrows cross. */
function placesIn(layers, chosen) {
  const middle = layers.findIndex((layer) => layer[0] === chosen);
  const at = new Map([[chosen, { x: 12 + middle * ACROSS, y: 0 }]]);
  const outwards = layers.map((_, i) => i).filter((i) => i !== middle).sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
  for (const i of outwards) {
    const inner = layers[i < middle ? i + 1 : i - 1];
    const isBeside = (item, other) => (i < middle ? item.outOf.some(({ to }) => to === other) : item.into.some(({ from }) => from === other));
    let next = -Infinity;
    const placed = new Set();
    for (const anchor of inner.toSorted((a, b) => at.get(a).y - at.get(b).y)) {
      const own = layers[i].filter((item) => !placed.has(item) && isBeside(item, anchor));
      if (own.length) next = Math.max(next, at.get(anchor).y - ((own.length - 1) * DOWN) / 2);
      for (const item of own) {
        placed.add(item);
        at.set(item, { x: 12 + i * ACROSS, y: next });
        next += DOWN;
      }
    }
  }
  const top = Math.min(...[...at.values()].map(({ y }) => y));
  for (const place of at.values()) place.y += 12 - top;
  return at;
}

function drawing(chosen) {
  const { layers, left } = layersAround(chosen);
  const at = placesIn(layers, chosen);
  const height = Math.max(...[...at.values()].map(({ y }) => y)) + HEIGHT + 12;
  const arrows = [...at.keys()].flatMap((item) => item.outOf).filter(({ from, to, kind }) =>
    at.has(to) && /reads|writes|calls|value/.test(kind) && Math.abs(at.get(to).x - at.get(from).x) === ACROSS);
  const paths = arrows.map(({ from, to, kind, steps }) => {
    const [start, end] = [at.get(from), at.get(to)];
    const [x1, x2] = start.x < end.x ? [start.x + WIDTH, end.x] : [start.x, end.x + WIDTH];
    const [y1, y2, middle] = [start.y + HEIGHT / 2, end.y + HEIGHT / 2, (x1 + x2) / 2];
    return make('svg:path', { class: kind, d: ['M', x1, y1, 'C', middle, y1, middle, y2, x2, y2].join(' ') }, make('svg:title', {}, steps));
  });
  const boxes = layers.flat().map((item) => {
    const { x, y } = at.get(item);
    const classes = [item.kind, item === chosen ? 'chosen' : '', isFile(item) && item.detail ? 'faulty' : ''];
    const box = make('svg:a', { href: '#' + item.id, class: classes.join(' ') },
      make('svg:title', {}, fullName(item)),
      make('svg:rect', { x, y, width: WIDTH, height: HEIGHT, rx: isFile(item) ? 12 : 2 }),
      make('svg:text', { x: x + 8, y: y + 15 }, clipped(shortName(item), 26)),
      make('svg:text', { x: x + 8, y: y + 29, class: 'under' }, clipped(caption(item), 32)));
    box.onmouseenter = () => arrows.forEach(({ from, to }, i) => paths[i].classList.toggle('lit', from === item || to === item));
    return box;
  });
  const tip = make('svg:marker', { id: 'tip', viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: 'userSpaceOnUse', orient: 'auto' },
    make('svg:path', { d: 'M0 0L8 4L0 8z', fill: '#7b8794' }));
  const svg = make('svg:svg', { width: (layers.length - 1) * ACROSS + WIDTH + 24, height }, tip, ...paths, ...boxes);
  const note = (isFile(chosen) ? 'Data goes along the solid arrows, and calls along the dashed ones. ' : '') + (left ? left + ' more are not drawn.' : '');
  return [make('div', { class: 'drawing' }, svg), make('small', {}, note)];
}

const HEADINGS = {
  into: { calls: 'Called by', reads: 'Reads', writes: 'Written by', value: 'Its value comes from', influence: 'It is influenced by', unknown: 'It is unknown whether it depends on' },
  outOf: { calls: 'Calls', reads: 'Read by', writes: 'Writes', value: 'Its value goes to', influence: 'It influences', unknown: 'It is unknown whether it reaches' },
};
const section = (heading, rows) => (rows.length ? [make('h3', {}, heading), make('table', {}, ...rows)] : []);
const row = (...cells) => make('tr', {}, ...cells.map((cell) => make('td', {}, cell)));

function byDataset(columns) {
  return [...new Set(columns.map(({ parent }) => parent))].map((id) => {
    const links = columns.filter(({ parent }) => parent === id).map((column) => linkTo(column, column.name));
    return row(linkTo(items.get(id)), make('span', {}, ...links.flatMap((link) => [', ', link]).slice(1)));
  });
}

function neighbours(item, kind, side) {
  const steps = new Map();
  for (const arrow of item[side].filter((each) => each.kind === kind)) {
    const other = side === 'into' ? arrow.from : arrow.to;
    steps.set(other, [...(steps.get(other) ?? []), arrow.steps].filter(Boolean));
  }
  if (kind === 'influence' || kind === 'unknown') return section(HEADINGS[side][kind], byDataset([...steps.keys()]));
  const rows = [...steps].sort(([a], [b]) => isSetting(a) - isSetting(b));
  return section(HEADINGS[side][kind], rows.map(([other, names]) => row(linkTo(other), other.kind === 'column' ? '' : caption(other), names.length ? 'through ' + names.join(', ') : '')));
}

function show() {
  const all = [...items.values()];
  const reach = (each) => layersAround(each).layers.flat().length;
  const starts = all.filter(all.some((each) => each.isEntryPoint) ? (each) => each.isEntryPoint : isFile);
  const item = (location.hash && items.get(Number(location.hash.slice(1)))) || starts.sort((a, b) => reach(b) - reach(a))[0];
  const sourcesOf = (column) => [...new Set(column.into.filter(({ kind }) => kind === 'value').map(({ from }) => fullName(from)))];
  const main = document.querySelector('main');
  main.replaceChildren(
    make('h2', {}, fullName(item)),
    make('small', {}, item.kind === 'column' ? linkTo(items.get(item.parent), 'column of ' + caption(item)) : caption(item)),
    ...drawing(item),
    ...Object.keys(HEADINGS.into).flatMap((kind) => ['into', 'outOf'].flatMap((side) => neighbours(item, kind, side))),
    ...section('Columns, and where their values come from', item.columns.map((column) => row(linkTo(column, column.name), sourcesOf(column).join(', ')))),
    ...section('Unknown', item.unknown.map((text) => row(text))),
  );
  main.querySelector('.chosen').scrollIntoView({ block: 'center', inline: 'center' });
  main.scrollTop = 0;
}

search.oninput = list;
onhashchange = show;
list();
show();
`;
