import type { Schema } from '../document/settings.js';
import type { XmlNode } from '../document/xml.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import type { Describer } from '../sdk/describer.js';
import type { StepDescription } from '../sdk/run.js';
import type { EntryCatalog, StepCatalog } from './catalog.js';

/** Throws for the name of an output in which a variable has not been replaced. */
export interface OutputGuard {
  verifySettings(schema: Schema, node: XmlNode, variables: Variables): void;
  verifyName(name: string, source: string, variables: Variables): void;
}

/** What the planner needs besides a file: what surrounds the file, and the types of step and entry. */
export interface PlanningContext {
  workspace: Workspace;
  files: FileSystem;
  steps: StepCatalog;
  entries: EntryCatalog;
  /** Without one, as under pan and kitchen, an output's name is taken as it stands. */
  outputGuard?: OutputGuard;
  /** With one, layouts flow on past queries and look-ups. Without one, the planner connects to nothing. */
  describer?: Describer;
}

export const catalogFor = (context: PlanningContext, { kind }: Definition): EntryCatalog | StepCatalog =>
  kind === 'job' ? context.entries : context.steps;

export async function describeStep({ steps }: PlanningContext, type: string): Promise<StepDescription> {
  const definition = await steps.load(type);
  return {
    settings: definition.settings,
    traits: definition.traits ?? [],
    traitsFor: definition.traitsFor?.bind(definition),
    mayBeStateless: 'stateless' in definition,
  };
}
