import { asNew } from '../../../document/xml-fragment.js';
import { textAt, type XmlNode } from '../../../document/xml.js';
import { connectionsNamedIn, hasName } from '../../../project/connection-names.js';
import { definitionOf, type Definition } from '../../../project/workspace.js';
import { Edited } from '../edited.js';
import { addElementOf, elementsOf, indexedId, freeName, nodeId, nodesOf, placeOf, setPlace } from '../parts.js';
import type { ChangeOutcome, PartId, Place } from '../protocol.js';
import { remove } from './canvas.js';
import { renameNode } from './rename.js';

/** A file that has only some steps or entries and notes, the hops among them, and the connections that they use. */
export type Clipping = Definition;

/** `edited` is taken apart by this. */
export function clip(edited: Edited, parts: readonly PartId[]): Clipping {
  const { definition } = edited;
  const used = nodesOf(definition).flatMap((node) => (parts.includes(nodeId(node)) ? connectionsNamedIn(node) : []));
  const unused = elementsOf(definition, 'connection').filter((each) => !hasName(used, textAt(each, 'name')));
  const others = [
    ...nodesOf(definition).map(nodeId),
    ...elementsOf(definition, 'note').map((note) => indexedId(definition, 'note', note)),
    ...unused.map((connection) => indexedId(definition, 'connection', connection)),
  ];
  remove(
    edited,
    others.filter((id) => !parts.includes(id)),
  );
  return edited.definition;
}

export async function paste(edited: Edited, clipping: Clipping | undefined, place: Place): Promise<ChangeOutcome> {
  const { definition } = edited;
  if (!clipping) throw new Error('Nothing has been copied.');
  const pasted = new Edited(definitionOf({ ...clipping.xml, ...asNew(clipping.xml) }, clipping.file), edited.start);
  const hasNodes = nodesOf(clipping).length > 0;
  if (hasNodes && clipping.kind !== definition.kind)
    throw new Error(`What was copied from a ${clipping.kind} cannot go into a ${definition.kind}.`);
  const hasStart = (each: Definition): boolean => each.kind === 'job' && each.entries.some(({ isStart }) => isStart);
  if (hasStart(definition) && hasStart(clipping)) throw new Error('A job has only one Start entry.');

  await pasted.loadTypes(nodesOf(clipping).map(({ type }) => type));
  takeFreeNames(
    pasted,
    nodesOf(definition).map(({ name }) => name),
  );
  const notes = elementsOf(pasted.definition, 'note');
  moveTo([...nodesOf(pasted.definition).map(({ xml }) => xml), ...notes], place);

  const known = definition.connections.map(({ name }) => name);
  const connections = elementsOf(pasted.definition, 'connection');
  const added = connections.filter((each) => !hasName(known, textAt(each, 'name')));
  for (const connection of added) addElementOf(definition, 'connection', connection);
  for (const kind of ['node', 'hop', 'error', 'note'] as const)
    for (const each of elementsOf(pasted.definition, kind)) addElementOf(definition, kind, each);

  const names = added.map((each) => `"${textAt(each, 'name')}"`).join(', ');
  return {
    selection: [...nodesOf(pasted.definition).map(nodeId), ...notes.map((note) => indexedId(definition, 'note', note))],
    notice: names && `The file now has the connection ${names} too.`,
  };
}

function takeFreeNames(pasted: Edited, taken: readonly string[]): void {
  for (const name of new Set(nodesOf(pasted.definition).map((node) => node.name))) {
    const nodes = nodesOf(pasted.definition);
    const node = nodes.find((each) => each.name === name);
    if (node && hasName(taken, name))
      renameNode(pasted, node, freeName(name, [...taken, ...nodes.map((each) => each.name)]));
  }
}

/** Moves elements together, so that their top left corner is at a place. */
function moveTo(elements: readonly XmlNode[], { x, y }: Place): void {
  const places = elements.map(placeOf);
  const left = Math.min(...places.map((place) => place.x));
  const top = Math.min(...places.map((place) => place.y));
  for (const [i, each] of elements.entries()) setPlace(each, { x: x + places[i].x - left, y: y + places[i].y - top });
}
