// Renames a step, an entry or a connection, and all in its file that names it.
import type { NodeDefinition } from '../../../document/definition.js';
import type { Setting, WrittenValue } from '../../../document/settings.js';
import { SettingsEditor } from '../../../document/settings/editor.js';
import { setText, setTextAt } from '../../../document/xml-edit.js';
import { findAll, textAt, type XmlNode } from '../../../document/xml.js';
import { sameName } from '../../../values/names.js';
import { escapeRegExp } from '../../../values/text.js';
import type { Edited } from '../edited.js';
import { copiesOf, copyNumberOf, elementsOf, elementWithId, endOf, nodesOf, nodeWithId } from '../parts.js';
import { labelOf, namesStep, settingsAt, settingsOfKind } from '../placed-settings.js';
import { kindOfPart, type ChangeOutcome, type PartId } from '../protocol.js';

export interface Renaming {
  from: string;
  to: string;
}

/** Where a transformation names steps, other than in hops and in steps' settings. */
const STEP_REFERENCES = [
  'step_error_handling/error/source_step',
  'step_error_handling/error/target_step',
  'info/log/trans-log-table/field/subject',
  ...['read', 'write', 'input', 'output', 'update', 'rejected'].map((counter) => `info/log/${counter}`),
];

/** Changes the chosen settings of a step or entry where they have the old name, and tells whether there were any. */
export function renameInSettings(
  edited: Edited,
  node: NodeDefinition,
  isChosen: (setting: Setting<unknown>) => boolean,
  { from, to }: Renaming,
): boolean {
  const schema = edited.schemaOf(node);
  const editor = new SettingsEditor(schema, [node.xml]);
  function renamed(value: WrittenValue): WrittenValue {
    if (typeof value === 'string') return sameName(value, from) ? to : value;
    if (Array.isArray(value)) return (value as WrittenValue[]).map(renamed);
    // Of the custom settings, only a condition is an object. Its other texts are no names.
    const holdsNames = (tag: string): boolean => /^(leftvalue|rightvalue|conditions\/condition)$/.test(tag);
    return Object.fromEntries(
      Object.entries(value).map(([tag, each]) => [tag, holdsNames(tag) ? renamed(each) : each]),
    );
  }
  let hasChanged = false;
  for (const { path } of [...settingsAt(schema, node.xml)].filter(({ setting }) => isChosen(setting))) {
    const old = editor.get(path);
    if (JSON.stringify(renamed(old)) === JSON.stringify(old)) continue;
    editor.set(path, renamed(old));
    hasChanged = true;
  }
  return hasChanged;
}

/** A sentence for each place where a step or entry has a name in code, or in XML that no schema describes. */
export function mentionsOf(edited: Edited, node: NodeDefinition, name: string): string[] {
  const word = new RegExp(`(?<![\\p{L}\\d_])${escapeRegExp(name)}(?![\\p{L}\\d_])`, 'iu');
  const mentions = ({ text, children }: XmlNode): boolean => word.test(text) || children.some(mentions);
  if (!edited.typeOf(node)) {
    const isThere = node.xml.children.some((child) => child.name !== 'name' && mentions(child));
    return isThere ? [`"${node.name}" has "${name}" in its XML.`] : [];
  }
  const labels = [...settingsAt(edited.schemaOf(node), node.xml)]
    .filter(({ setting, text }) => setting.language && word.test(text))
    .map(({ setting }) => labelOf(setting));
  return [...new Set(labels)].map((label) => `"${node.name}" has "${name}" in its setting "${label}".`);
}

function renameAt(elements: readonly XmlNode[], { from, to }: Renaming): void {
  for (const element of elements) if (sameName(element.text, from)) setText(element, to);
}

export function renameNode(edited: Edited, node: NodeDefinition, to: string): void {
  const { definition } = edited;
  const renaming = { from: node.name, to };
  for (const hop of elementsOf(definition, 'hop'))
    for (const end of ['from', 'to'] as const)
      if (endOf(definition, hop, end)?.name === node.name) setTextAt(hop, end, to);
  for (const xml of copiesOf(definition, node)) setTextAt(xml, 'name', to);
  if (definition.kind === 'transformation') {
    renameAt(
      STEP_REFERENCES.flatMap((path) => findAll(edited.root, path)),
      renaming,
    );
    for (const step of definition.steps) renameInSettings(edited, step, namesStep, renaming);
  }
  edited.refresh();
}

export function usersOfConnection(edited: Edited, connection: XmlNode): NodeDefinition[] {
  const name = textAt(connection, 'name');
  return nodesOf(edited.definition).filter((node) =>
    settingsOfKind(edited.schemaOf(node), node.xml, 'connection').some(({ text }) => sameName(text, name)),
  );
}

function renameConnection(edited: Edited, connection: XmlNode, renaming: Renaming): void {
  const { definition } = edited;
  for (const node of nodesOf(definition)) renameInSettings(edited, node, ({ kind }) => kind === 'connection', renaming);
  const others = definition.logTables.flatMap(({ xml }) => [
    ...findAll(xml, 'connection'),
    ...findAll(xml, 'logconnection'),
  ]);
  renameAt([...others, ...findAll(edited.root, 'info/maxdate/connection')], renaming);
  setTextAt(connection, 'name', renaming.to);
}

export function rename(edited: Edited, part: PartId, given: string): ChangeOutcome {
  const { definition } = edited;
  const element = elementWithId(definition, part);
  const isNode = kindOfPart(part) === 'node';
  const from = textAt(element, 'name');
  const to = given.trim();
  if (!to) throw new Error('A name cannot be empty.');
  const namesakes = (isNode ? nodesOf(definition) : definition.connections).filter(({ name }) => sameName(name, to));
  if (namesakes.some(({ name }) => name !== from)) throw new Error(`The name "${to}" is taken.`);

  const node = isNode ? nodeWithId(definition, part) : undefined;
  if (node) renameNode(edited, node, to);
  else renameConnection(edited, element, { from, to });
  const warnings = nodesOf(edited.definition).flatMap((each) => mentionsOf(edited, each, from));
  return { selection: [node ? `node:${copyNumberOf(node)}:${to}` : part], warnings };
}
