import type { NodeDefinition } from '../../document/definition.js';
import type { EntryNode, JobDefinition } from '../../document/job.js';
import type { StepNode } from '../../document/transformation.js';
import { textAt, type XmlNode } from '../../document/xml.js';
import { isSecretName, shownValue } from '../../project/secrets.js';
import { sameName } from '../../values/names.js';
import type { Edited } from './edited.js';
import { roleOf } from './hop-roles.js';
import { typeViewOf } from './palette.js';
import { elementsOf, endOf, nodeId, nodesOf, placeOf } from './parts.js';
import type { Diagram, HopView, NodeView, NoteView } from './protocol.js';

/** The background that Spoon gives every note. */
const SPOON_ORANGE = 'rgb(255 205 112)';

export const WHEN_LABELS = { always: 'Always', success: 'On success', failure: 'On failure' };

/** What the canvas shows of a file. */
export function diagramOf(edited: Edited): Diagram {
  const { definition } = edited;
  return {
    kind: definition.kind,
    nodes: nodesOf(definition).map((node) => nodeViewOf(edited, node)),
    hops: elementsOf(definition, 'hop').flatMap((hop, index) => hopViewOf(edited, hop, index) ?? []),
    notes: elementsOf(definition, 'note').map(noteViewOf),
    connections: definition.connections.map(({ name }, index) => ({ id: `connection:${index}`, name })),
    parameters: definition.parameters.map(({ name, defaultValue, description }) => ({
      name,
      defaultValue: shownValue(name, defaultValue),
      description,
      isSecret: isSecretName(name),
    })),
  };
}

function nodeViewOf(edited: Edited, node: NodeDefinition): NodeView {
  const { name, x, y } = node;
  const { copies = '1', drawn = true } = node as Partial<StepNode>;
  const isDummy = node.type === 'SPECIAL' && !(node as EntryNode).isStart;
  const type = typeViewOf(edited, isDummy ? 'DUMMY' : node.type);
  return { id: nodeId(node), name, type, x, y, copies, isDrawn: drawn };
}

function hopViewOf(edited: Edited, hop: XmlNode, index: number): HopView | undefined {
  const { definition } = edited;
  const from = endOf(definition, hop, 'from');
  const to = endOf(definition, hop, 'to');
  if (!from || !to) return undefined;
  const meaning =
    definition.kind === 'job'
      ? jobHopMeaning(definition, index)
      : stepHopMeaning(edited, from as StepNode, to as StepNode);
  const isParallel = (from as Partial<EntryNode>).parallel ?? false;
  return {
    id: `hop:${index}`,
    from: nodeId(from),
    to: nodeId(to),
    ...meaning,
    isEnabled: definition.hops[index].enabled,
    isParallel,
  };
}

type HopMeaning = Pick<HopView, 'kind' | 'label'>;

function jobHopMeaning({ hops }: JobDefinition, index: number): HopMeaning {
  const { when } = hops[index];
  return { kind: when, label: WHEN_LABELS[when] };
}

function stepHopMeaning(edited: Edited, from: StepNode, to: StepNode): HopMeaning {
  const role = roleOf(edited, from, to);
  if (role) return role;
  const siblings = edited.definition.hops.filter((hop) => hop.enabled && sameName(hop.from, from.name));
  if (siblings.length < 2) return { kind: 'rows', label: 'All rows' };
  return from.distributes ? { kind: 'rows', label: 'Rows in turn' } : { kind: 'copy', label: 'A copy of each row' };
}

function noteViewOf(note: XmlNode, index: number): NoteView {
  const channels = ['red', 'green', 'blue'].map((channel) => textAt(note, `backgroundcolor${channel}`));
  const color = channels.every((value) => /^\d+$/.test(value)) ? `rgb(${channels.join(' ')})` : '';
  return {
    id: `note:${index}`,
    text: textAt(note, 'note'),
    ...placeOf(note),
    color: color === SPOON_ORANGE ? '' : color,
  };
}
