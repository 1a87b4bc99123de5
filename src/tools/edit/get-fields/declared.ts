// Items that the file itself, or the file that it runs, declares.
import type { FileReference } from '../../../document/settings.js';
import { settingWithTag } from '../../../document/settings/written.js';
import type { XmlNode } from '../../../document/xml.js';
import { activeNodes } from '../../../planner/graph.js';
import { fetchReference } from '../../../project/references.js';
import { referencesIn } from '../../../project/variables.js';
import type { FoundField, SourceRequest } from './source.js';

/** One item for each choice of the part that gets the path. */
export function choices({ list, wanted }: SourceRequest): FoundField[] {
  const { choices = [], suggestions = choices } = settingWithTag(list.parts ?? {}, String(wanted.path)).setting;
  return suggestions.map((word) => ({ name: word, path: word }));
}

export async function childParameters(request: SourceRequest): Promise<FoundField[]> {
  const { schema, settings, context, definition } = request;
  const name = Object.keys(schema).find((each) => schema[each].kind === 'reference') as string;
  const reference: FileReference = settings[name];
  const child = await fetchReference(reference, reference.kind, { ...context, definition });
  return child.parameters.map(({ name, defaultValue }) => ({ name, value: defaultValue }));
}

const variablesIn = ({ text, children }: XmlNode): string[] => [
  ...referencesIn(text),
  ...children.flatMap(variablesIn),
];

/** The file's parameters, and the variables that it uses. */
export function usedVariables({ definition }: SourceRequest): FoundField[] {
  const names = new Set([...definition.parameters.map(({ name }) => name), ...variablesIn(definition.xml)]);
  return [...names].map((name) => ({ name, value: `\${${name}}`, type: 'String' }));
}

export const previousSteps = ({ definition, node }: SourceRequest): FoundField[] =>
  definition.hops.filter(({ to, enabled }) => enabled && to === node.name).map(({ from }) => ({ name: from }));

/** The steps that a step can wait for. Those after it would be waiting for it in turn. */
export function otherSteps({ definition, node }: SourceRequest): FoundField[] {
  const later = new Set([node.name]);
  for (const name of later)
    for (const { from, to, enabled } of definition.hops) if (enabled && from === name) later.add(to);
  return activeNodes(definition).flatMap(({ name }) => (later.has(name) ? [] : [{ name }]));
}
