import type { NodeDefinition } from '../../../document/definition.js';
import type { EntryNode, JobHop } from '../../../document/job.js';
import type { StepNode } from '../../../document/transformation.js';
import { setTextAt } from '../../../document/xml-edit.js';
import { element, type XmlNode } from '../../../document/xml.js';
import type { EntryDefinition } from '../../../sdk/define-entry.js';
import type { Edited } from '../edited.js';
import { rolesOf, type HopRole } from '../hop-roles.js';
import { addElementOf, copyNumberOf, elementsOf, endOf, removeElementOf } from '../parts.js';

/** The hops that leave a step or entry, or that lead to it. */
export const hopsAt = ({ definition }: Edited, node: NodeDefinition, end: 'from' | 'to'): XmlNode[] =>
  elementsOf(definition, 'hop').filter((hop) => endOf(definition, hop, end) === node);

export const nextNodes = (edited: Edited, node: NodeDefinition): NodeDefinition[] =>
  hopsAt(edited, node, 'from').flatMap((hop) => endOf(edited.definition, hop, 'to') ?? []);

export const previousNodes = (edited: Edited, node: NodeDefinition): NodeDefinition[] =>
  hopsAt(edited, node, 'to').flatMap((hop) => endOf(edited.definition, hop, 'from') ?? []);

/** A step and all that come after it. */
export function reachedFrom(edited: Edited, start: NodeDefinition): Set<NodeDefinition> {
  const reached = new Set([start]);
  for (const node of reached) for (const next of nextNodes(edited, node)) reached.add(next);
  return reached;
}

export function setWhen(hop: XmlNode, when: JobHop['when']): void {
  if (when !== 'always') setTextAt(hop, 'evaluation', when === 'success' ? 'Y' : 'N');
  setTextAt(hop, 'unconditional', when === 'always' ? 'Y' : 'N');
}

function setEnd(edited: Edited, hop: XmlNode, end: 'from' | 'to', node: NodeDefinition): void {
  setTextAt(hop, end, node.name);
  if (edited.definition.kind === 'job') setTextAt(hop, `${end}_nr`, String(copyNumberOf(node)));
}

/** As in Spoon, the second hop from an entry is for the outcome that the first leaves out. */
function firstWhen(edited: Edited, from: NodeDefinition): JobHop['when'] {
  if ((edited.typeOf(from) as EntryDefinition | undefined)?.neverEvaluates) return 'always';
  const others = (edited.definition.hops as JobHop[]).filter((hop) => hop.from === from.name);
  return others.length === 1 && others[0].when === 'success' ? 'failure' : 'success';
}

function refuseHop(edited: Edited, from: NodeDefinition, to: NodeDefinition): void {
  if (from === to) throw new Error(`A hop cannot lead from "${from.name}" to itself.`);
  if (nextNodes(edited, from).includes(to)) throw new Error(`A hop leads from "${from.name}" to "${to.name}" already.`);
  if ((to as Partial<EntryNode>).isStart) throw new Error('No hop can lead to the Start entry.');
  if (edited.definition.kind === 'transformation' && reachedFrom(edited, to).has(from))
    throw new Error(`A hop from "${from.name}" to "${to.name}" would form a loop.`);
}

export function addHop(edited: Edited, from: NodeDefinition, to: NodeDefinition, previous?: XmlNode): XmlNode {
  refuseHop(edited, from, to);
  const isJob = edited.definition.kind === 'job';
  const ends = isJob ? ['from', 'to', 'from_nr', 'to_nr'] : ['from', 'to'];
  const flags = isJob ? ['enabled', 'evaluation', 'unconditional'] : ['enabled'];
  const hop = element('hop', [...ends.map((tag) => element(tag)), ...flags.map((tag) => element(tag, 'Y'))]);
  setEnd(edited, hop, 'from', from);
  setEnd(edited, hop, 'to', to);
  if (isJob) setWhen(hop, firstWhen(edited, from));
  addElementOf(edited.definition, 'hop', hop, previous);
  return hop;
}

function takenRoles(edited: Edited, hop: XmlNode): HopRole[] {
  const from = endOf(edited.definition, hop, 'from');
  const to = endOf(edited.definition, hop, 'to');
  if (edited.definition.kind === 'job' || !from || !to) return [];
  return rolesOf(edited, from as StepNode, to as StepNode).filter(({ isTaken }) => isTaken);
}

export function removeHop(edited: Edited, hop: XmlNode): void {
  for (const role of takenRoles(edited, hop)) role.assign('');
  removeElementOf(edited.definition, 'hop', hop);
}

/** The two halves stay in the hop's place among the others, since the order of hops decides how rows are dealt and merged. */
export function insertOnHop(edited: Edited, hop: XmlNode, node: NodeDefinition): void {
  const from = endOf(edited.definition, hop, 'from');
  const to = endOf(edited.definition, hop, 'to');
  if (!from || !to) throw new Error('The hop is broken.');
  refuseHop(edited, from, node);
  for (const role of takenRoles(edited, hop)) role.assign(node.name);
  setEnd(edited, hop, 'to', node);
  addHop(edited, node, to, hop);
}
