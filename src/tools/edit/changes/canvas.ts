// Adds, connects, moves and removes what is on the canvas.
import type { NodeDefinition } from '../../../document/definition.js';
import type { EntryNode } from '../../../document/job.js';
import type { StepNode } from '../../../document/transformation.js';
import { setTextAt } from '../../../document/xml-edit.js';
import type { Edited } from '../edited.js';
import { rolesOf } from '../hop-roles.js';
import { newConnectionXml, newNodeXml, newNoteXml } from '../new-parts/new-parts.js';
import { typeViewOf, writtenType } from '../palette.js';
import {
  addElementOf,
  elementWithId,
  errorHandlingOf,
  freeName,
  indexedId,
  nodeId,
  nodesOf,
  nodeWithId,
  removeElementOf,
  setPlace,
} from '../parts.js';
import { kindOfPart, type ChangeOutcome, type PartId, type Place } from '../protocol.js';
import { addHop, hopsAt, insertOnHop, nextNodes, removeHop } from './hops.js';
import { usersOfConnection } from './rename.js';

export async function addNode(edited: Edited, type: string, place: Place, at?: PartId): Promise<ChangeOutcome> {
  const written = { type: writtenType(type) };
  await edited.loadTypes([written.type]);
  if (!edited.typeOf(written)) throw new Error(`There is no ${edited.noun} type "${type}".`);
  const others = nodesOf(edited.definition);
  if (type === 'SPECIAL' && others.some((node) => (node as EntryNode).isStart))
    throw new Error('A job has only one Start entry.');

  const xml = newNodeXml(edited.definition.kind, type, edited.schemaOf(written));
  const name = freeName(
    typeViewOf(edited, type).name,
    others.map((node) => node.name),
  );
  setTextAt(xml, 'name', name);
  setPlace(xml, place);
  addElementOf(edited.definition, 'node', xml);
  edited.refresh();

  const node = nodesOf(edited.definition).find((each) => each.xml === xml) as NodeDefinition;
  const selection = [nodeId(node)];
  if (at && kindOfPart(at) === 'node') return { ...connect(edited, at, nodeId(node)), selection };
  if (at) insertOnHop(edited, elementWithId(edited.definition, at), node);
  return { selection };
}

export function addNote({ definition }: Edited, place: Place): ChangeOutcome {
  const note = newNoteXml();
  setPlace(note, place);
  addElementOf(definition, 'note', note);
  return { selection: [indexedId(definition, 'note', note)] };
}

export function addConnection({ definition }: Edited): ChangeOutcome {
  const connection = newConnectionXml(
    freeName(
      'Connection',
      definition.connections.map(({ name }) => name),
    ),
  );
  addElementOf(definition, 'connection', connection);
  return { selection: [indexedId(definition, 'connection', connection)] };
}

/** Where Spoon would ask what the new hop is for, this selects it, so that its form shows the choices. */
export function connect(edited: Edited, fromId: PartId, toId: PartId): ChangeOutcome {
  const { definition } = edited;
  const [from, to] = [fromId, toId].map((id) => nodeWithId(definition, id)) as StepNode[];
  const selection = [indexedId(definition, 'hop', addHop(edited, from, to))];
  if (definition.kind === 'job') return { selection };
  if (rolesOf(edited, from, to).some(({ kind }) => kind !== 'error')) return { selection };
  if (!from.distributes || nextNodes(edited, from).length < 2) return {};
  return {
    selection,
    notice: `"${from.name}" deals its rows to the next steps in turn. The hop's form can have it copy them.`,
  };
}

export function move(edited: Edited, places: Record<PartId, Place>, hop?: PartId): ChangeOutcome {
  const { definition } = edited;
  for (const [id, place] of Object.entries(places)) setPlace(elementWithId(definition, id), place);
  if (hop) insertOnHop(edited, elementWithId(definition, hop), nodeWithId(definition, Object.keys(places)[0]));
  return {};
}

export function remove(edited: Edited, parts: readonly PartId[]): ChangeOutcome {
  const { definition } = edited;
  const elementsOfKind = (kind: string): Set<ReturnType<typeof elementWithId>> =>
    new Set(parts.filter((id) => kindOfPart(id) === kind).map((id) => elementWithId(definition, id)));
  const [hops, notes, connections] = ['hop', 'note', 'connection'].map(elementsOfKind);
  const nodes = nodesOf(definition).filter((node) => parts.includes(nodeId(node)));
  const warnings = [...connections].flatMap((connection) =>
    usersOfConnection(edited, connection).map((node) => `"${node.name}" still names the connection.`),
  );

  for (const node of nodes)
    for (const hop of [...hopsAt(edited, node, 'from'), ...hopsAt(edited, node, 'to')]) hops.add(hop);
  for (const hop of hops) removeHop(edited, hop);
  for (const node of nodes) {
    const handling = errorHandlingOf(definition, node);
    if (handling) removeElementOf(definition, 'error', handling);
    removeElementOf(definition, 'node', node.xml);
  }
  for (const note of notes) removeElementOf(definition, 'note', note);
  for (const connection of connections) removeElementOf(definition, 'connection', connection);
  edited.refresh();
  renumberCopies(edited);
  return { selection: [], warnings };
}

/** Kettle looks for an entry's settings in its first copy, so when that is removed the next takes its number. */
function renumberCopies(edited: Edited): void {
  if (edited.definition.kind !== 'job') return;
  const { entries } = edited.definition;
  for (const entry of entries) {
    const copies = entries.filter(({ name }) => name === entry.name);
    if (copies[0] !== entry || copies.some(({ copy }) => copy === 0)) continue;
    for (const end of ['from', 'to'] as const)
      for (const hop of hopsAt(edited, entry, end)) setTextAt(hop, `${end}_nr`, '0');
    setTextAt(entry.xml, 'nr', '0');
  }
}
