// Where the parts of a transformation or job are in its XML.
import type { NodeDefinition } from '../../document/definition.js';
import { entryNamed, type EntryNode } from '../../document/job.js';
import { stepNamed } from '../../document/transformation.js';
import { elementAt, insertChild, removeChild, setTextAt, splitPath } from '../../document/xml-edit.js';
import { findAll, textAt, type XmlNode } from '../../document/xml.js';
import type { Definition } from '../../project/workspace.js';
import { sameName } from '../../values/names.js';
import { kindOfPart, type PartId, type PartKind, type Place } from './protocol.js';

/** Those that a file has any number of. An `error` is a step's error handling. */
export type ElementKind = Exclude<PartKind, 'file'> | 'error';

const SHARED_PATHS = { note: 'notepads/notepad', connection: 'connection', error: 'step_error_handling/error' };
const PATHS = {
  transformation: { ...SHARED_PATHS, node: 'step', hop: 'order/hop' },
  job: { ...SHARED_PATHS, node: 'entries/entry', hop: 'hops/hop' },
};

/** The elements before which Spoon writes the first step or connection. */
const FOLLOWERS: Partial<Record<string, string[]>> = {
  step: ['step_error_handling', 'slave-step-copy-partition-distribution', 'slave_transformation', 'attributes'],
  connection: ['order', 'step', 'slaveservers', 'job-log-table', 'entries'],
};

export const elementsOf = ({ kind, xml }: Definition, part: ElementKind): XmlNode[] => findAll(xml, PATHS[kind][part]);

/** Adds an element after `previous`, which is by default the last of its kind. */
export function addElementOf(
  definition: Definition,
  part: ElementKind,
  added: XmlNode,
  previous = elementsOf(definition, part).at(-1),
): void {
  const { parentPath, tag } = splitPath(PATHS[definition.kind][part]);
  const parent = previous ? parentOf(definition, part, previous) : elementAt(definition.xml, parentPath);
  const index = previous
    ? parent.children.indexOf(previous) + 1
    : parent.children.findIndex(({ name }) => FOLLOWERS[tag]?.includes(name));
  insertChild(parent, added, index < 0 ? undefined : index);
}

export function removeElementOf(definition: Definition, part: ElementKind, removed: XmlNode): void {
  removeChild(parentOf(definition, part, removed), removed);
}

function parentOf({ kind, xml }: Definition, part: ElementKind, child: XmlNode): XmlNode {
  const parents = findAll(xml, splitPath(PATHS[kind][part]).parentPath);
  return parents.find(({ children }) => children.includes(child)) as XmlNode;
}

export const nodesOf = (definition: Definition): NodeDefinition[] =>
  definition.kind === 'job' ? definition.entries : definition.steps;

export const copyNumberOf = (node: NodeDefinition): number => (node as Partial<EntryNode>).copy ?? 0;

export const nodeId = (node: NodeDefinition): PartId => `node:${copyNumberOf(node)}:${node.name}`;

export const indexedId = (definition: Definition, part: ElementKind, element: XmlNode): PartId =>
  `${part}:${elementsOf(definition, part).indexOf(element)}`;

function missing(): never {
  throw new Error('That part is no longer in the file.');
}

export const nodeWithId = (definition: Definition, id: PartId): NodeDefinition =>
  nodesOf(definition).find((node) => nodeId(node) === id) ?? missing();

/** A job entry may be drawn in several places, which all have its name and settings. */
export const copiesOf = (definition: Definition, { name }: NodeDefinition): XmlNode[] =>
  nodesOf(definition).flatMap((node) => (node.name === name ? node.xml : []));

export function elementWithId(definition: Definition, id: PartId): XmlNode {
  const kind = kindOfPart(id);
  if (kind === 'file') return definition.xml;
  if (kind === 'node') return nodeWithId(definition, id).xml;
  return elementsOf(definition, kind)[Number(id.split(':')[1])] ?? missing();
}

/** The step or entry at one end of a hop, unless the hop is broken. */
export function endOf(definition: Definition, hop: XmlNode, end: 'from' | 'to'): NodeDefinition | undefined {
  const name = textAt(hop, end);
  return definition.kind === 'job'
    ? entryNamed(definition, name, Number(textAt(hop, `${end}_nr`)) || 0)
    : stepNamed(definition, name);
}

/** A step's error handling, whether or not it is on. */
export const errorHandlingOf = (definition: Definition, { name }: NodeDefinition): XmlNode | undefined =>
  elementsOf(definition, 'error').findLast((error) => sameName(textAt(error, 'source_step'), name));

const placeTag = (element: XmlNode, axis: string): string =>
  element.name === 'step' ? `GUI/${axis}loc` : `${axis}loc`;

export function placeOf(element: XmlNode): Place {
  const along = (axis: string): number => Number(textAt(element, placeTag(element, axis))) || 0;
  return { x: along('x'), y: along('y') };
}

/** Spoon's canvas has nothing left of its origin, or above it. */
export function setPlace(element: XmlNode, place: Place): void {
  for (const axis of ['x', 'y'] as const)
    setTextAt(element, placeTag(element, axis), String(Math.max(0, Math.round(place[axis]))));
}

/** The name itself if it is free, or else with a number after it. */
export function freeName(wanted: string, taken: readonly string[]): string {
  const stem = wanted.replace(/ \d+$/, '');
  let name = wanted;
  for (let number = 2; taken.some((each) => sameName(each, name)); number++) name = `${stem} ${number}`;
  return name;
}
