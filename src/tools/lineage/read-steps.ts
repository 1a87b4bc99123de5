import { repointed } from '../../document/connection.js';
import type { NodeDefinition } from '../../document/definition.js';
import type { XmlNode } from '../../document/xml.js';
import { catalogFor, type PlanningContext } from '../../planner/context.js';
import type { WholeFlow } from '../../planner/field-flow.js';
import type { StepFacts } from '../../planner/planned-step.js';
import { readNamingSettings, type NodeSettings } from '../../planner/read-node.js';
import { sealing } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import type { Effect } from '../../sdk/effects.js';
import { attempt, messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { ValueType } from '../../values/value.js';
import type { Inputs } from './inputs.js';
import { among, listedField, NO_ROWS, type Stream } from './streams.js';

export interface ReadNode extends NodeSettings {
  type: StepDefinition | EntryDefinition;
  effects: Effect[];
}

/** Reads a step or entry even if it could not run here, as on a database that has no driver. Gives the reason if it cannot. */
export async function readLeniently(
  node: NodeDefinition,
  owner: Definition,
  runtime: PlanningContext,
  variables: Variables,
): Promise<ReadNode | string> {
  try {
    const type = await catalogFor(runtime, owner).load(node.type);
    const read = sealing(() =>
      readNamingSettings(type, node, {
        variables,
        connection: (name) =>
          attempt(() => runtime.workspace.connection(name, owner, variables)) ?? repointed(name, ''),
        verifyConnection: () => undefined,
      }),
    );
    return { type, ...read, effects: type.effects?.(read.settings, variables) ?? [] };
  } catch (error) {
    return messageOf(error);
  }
}

/** The variables that a part of a file refers to, but for Kettle's own. */
export function variablesIn(xml: XmlNode): string[] {
  const names: string[] = [];
  function search({ text, children }: XmlNode): void {
    if (text.length > 3) names.push(...referencesIn(text));
    for (const child of children) search(child);
  }
  search(xml);
  return names.filter((name) => !name.startsWith('Internal.'));
}

/** The names of a step's output fields where the planner has no layout, as after a query. Any type will do for that. */
export function outputNames(
  { type, settings, variables }: StepFacts,
  flow: WholeFlow,
  inputs: Inputs,
): string[] | undefined {
  if (flow.joins === 'side by side') return undefined;
  const named = [...flow.changes, ...(flow.keeps ?? [])];
  const wanted = [
    ...named,
    ...flow.drops,
    ...flow.renames.map(({ from }) => from),
    ...inputs.read.fields.map(({ name }) => name),
  ];
  const guessedIn = (stream: Stream): string[] =>
    stream.others ? [...new Set(wanted)].filter((name) => !listedField(stream, name)) : [];
  const layoutOf = (stream: Stream, as: ValueType): Layout =>
    new Layout([...stream.fields.map(({ name }) => name), ...guessedIn(stream)].map((name) => field(name, as)));
  // A field that is only read need not be in the main input, and stays among those that are not listed.
  const isGuess = among(guessedIn(inputs.main));
  const isPutOut = among([...named, ...flow.renames.map(({ to }) => to), ...flow.makes.map(({ name }) => name)]);
  const namesWith = (as: ValueType): string[] | undefined =>
    attempt(() => {
      const input = layoutOf(inputs.main, as);
      const info = (step: string): Layout => layoutOf(inputs.from(step) ?? NO_ROWS, as);
      const output = type.layout ? type.layout({ settings, variables, input, info }) : input;
      return output?.names.filter((name) => !isGuess(name) || isPutOut(name));
    });
  return namesWith('String') ?? namesWith('Number');
}
