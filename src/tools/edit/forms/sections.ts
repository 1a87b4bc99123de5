// Every part of a file is edited through settings. This says which ones it has, and in which elements.
import type { JobHop } from '../../../document/job.js';
import { choice, flag, type Schema, type Setting } from '../../../document/settings.js';
import type { StepNode } from '../../../document/transformation.js';
import { setText, setTextAt } from '../../../document/xml-edit.js';
import { element, find, findAll, textAt, type XmlNode } from '../../../document/xml.js';
import { nextNodes, setWhen } from '../changes/hops.js';
import { WHEN_LABELS } from '../diagram.js';
import type { Edited } from '../edited.js';
import { ensureErrorHandling, rolesOf } from '../hop-roles.js';
import { copiesOf, elementsOf, elementWithId, endOf, errorHandlingOf, nodeWithId } from '../parts.js';
import { kindOfPart, type PartId } from '../protocol.js';
import {
  connectionSettings,
  dataMovement,
  entryOptions,
  errorHandlingSettings,
  fileSettings,
  noteSettings,
  stepOptions,
} from './common-settings.js';

/** The title of the section with a part's own settings. */
export const OWN_SECTION = 'Settings';

export interface Section {
  title: string;
  schema: Schema;
  /** They are all changed alike. */
  elements: XmlNode[];
  /** For an element that the file may not have yet: adds it if need be, and gives it. */
  make?: () => XmlNode;
}

export function sectionsOf(edited: Edited, part: PartId): Section[] {
  const { definition } = edited;
  const own = elementWithId(definition, part);
  const only = (schema: Schema, holder = own): Section[] => [{ title: OWN_SECTION, schema, elements: [holder] }];
  switch (kindOfPart(part)) {
    case 'file':
      return only(fileSettings[definition.kind], definition.kind === 'job' ? own : find(own, 'info'));
    case 'connection':
      return only({ ...connectionSettings, port: portSetting });
    case 'note':
      return only(noteSettings);
    case 'hop':
      return only({ ...hopMeaning(edited, own), enabled: flag('enabled', { label: 'Enabled', default: true }) });
    case 'node':
      return nodeSections(edited, part);
  }
}

function nodeSections(edited: Edited, part: PartId): Section[] {
  const { definition } = edited;
  const node = nodeWithId(definition, part);
  const own = { title: OWN_SECTION, schema: edited.schemaOf(node), elements: copiesOf(definition, node) };
  if (definition.kind === 'job') return [own, { title: 'Options', schema: entryOptions, elements: [node.xml] }];
  return [
    own,
    { title: 'Options', schema: stepOptions, elements: [node.xml] },
    {
      title: 'Error handling',
      schema: errorHandlingSettings,
      elements: [errorHandlingOf(definition, node) ?? element('error')],
      make: () => ensureErrorHandling(edited, node),
    },
  ];
}

/** Kettle keeps a connection's port among its options too, and goes by that. */
const portSetting: Setting<unknown> = {
  ...connectionSettings.port,
  written: (node) => textAt(portOption(node) ?? node, portOption(node) ? 'attribute' : 'port'),
  write(node, value) {
    setTextAt(node, 'port', value as string);
    const option = find(portOption(node) ?? element('none'), 'attribute');
    if (option) setText(option, value as string);
  },
};

const portOption = (connection: XmlNode): XmlNode | undefined =>
  findAll(connection, 'attributes/attribute').find((each) => textAt(each, 'code') === 'PORT_NUMBER');

/** A choice that is not the text of an element of its own. */
function derivedChoice(
  tag: string,
  label: string,
  choiceLabels: Record<string, string>,
  current: string,
  choose: (word: string, hop: XmlNode) => void,
): Setting<unknown> {
  const setting = choice(tag, Object.keys(choiceLabels), { label, choiceLabels });
  return { ...setting, read: () => current, written: () => current, write: (hop, word) => choose(word as string, hop) };
}

function hopMeaning(edited: Edited, hop: XmlNode): Schema {
  const { definition } = edited;
  if (definition.kind === 'job') {
    const { when } = definition.hops[elementsOf(definition, 'hop').indexOf(hop)];
    return {
      when: derivedChoice('when', 'Follow', WHEN_LABELS, when, (word, xml) => setWhen(xml, word as JobHop['when'])),
    };
  }
  const [from, to] = (['from', 'to'] as const).map((end) => endOf(definition, hop, end)) as StepNode[];
  const roles = rolesOf(edited, from, to);
  const labels = { main: 'The main rows', ...Object.fromEntries(roles.map(({ label }, i) => [`role ${i}`, label])) };
  const taken = roles.findIndex(({ isTaken }) => isTaken);
  const role = derivedChoice('role', 'Carries', labels, taken < 0 ? 'main' : `role ${taken}`, (word) => {
    for (const each of roles.filter(({ isTaken }) => isTaken)) each.assign('');
    const chosen = roles.find((_, i) => word === `role ${i}`);
    chosen?.assign(chosen.kind === 'info' ? from.name : to.name);
  });
  if (taken >= 0 || nextNodes(edited, from).length < 2) return { role };
  const label = `Data movement of "${from.name}"`;
  const choose = (word: string): void => setTextAt(from.xml, 'distribute', word);
  return {
    role,
    movement: derivedChoice('distribute', label, dataMovement.choiceLabels, from.distributes ? 'Y' : 'N', choose),
  };
}
