import path from 'node:path';
import type { StepNode } from '../document/transformation.js';
import { fileUrl } from '../io/file-system/names.js';
import type { Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import type { PlanningContext } from './context.js';

/** What a file starts from. */
export interface RunStart<Context extends PlanningContext = PlanningContext> {
  runtime: Context;
  /** The variables that it inherits. */
  variables: Variables;
  parameters?: Record<string, string>;
}

/** Kettle sets these in a transformation that no job runs. */
const MISSING_JOB_VARIABLES = {
  'Internal.Job.Name': 'Parent Job Name',
  'Internal.Job.Filename.Name': 'Parent Job Filename',
  'Internal.Job.Filename.Directory': 'Parent Job File Directory',
  'Internal.Job.Repository.Directory': 'Parent Job Repository Directory',
};

const internalVariables = new WeakMap<Definition, Record<string, string>>();

function internalVariablesOf(definition: Definition, { repository }: Workspace): Record<string, string> {
  const known = internalVariables.get(definition);
  if (known) return known;
  const inRepository = repository && definition.file.startsWith(repository.root + path.sep);
  const folder = inRepository ? definition.directory : fileUrl(path.dirname(definition.file));
  const prefix = definition.kind === 'job' ? 'Internal.Job' : 'Internal.Transformation';
  const variables = {
    [`${prefix}.Name`]: definition.name,
    [`${prefix}.Filename.Name`]: path.basename(definition.file),
    [`${prefix}.Filename.Directory`]: folder,
    [`${prefix}.Repository.Directory`]: folder,
    'Internal.Entry.Current.Directory': folder,
  };
  internalVariables.set(definition, variables);
  return variables;
}

/** The variables that a file starts with: the inherited ones, then its `Internal.*`, then its parameters. */
export function variablesOf(definition: Definition, start: RunStart): Variables {
  const variables = start.variables.copy();
  if (variables.get('Internal.Job.Name') === undefined) variables.setAll(MISSING_JOB_VARIABLES);
  variables.setAll(internalVariablesOf(definition, start.runtime.workspace));
  for (const { name, defaultValue } of definition.parameters)
    variables.set(name, start.parameters?.[name] || defaultValue);
  return variables;
}

/** The variables that tell a copy of a step which one it is. */
export function stepVariables(node: StepNode, copy: number, count: number, partitionId = ''): Record<string, string> {
  const variables: Record<string, string> = {
    'Internal.Step.Name': node.name,
    'Internal.Step.CopyNr': String(copy),
    'Internal.Step.Unique.Number': String(copy),
    'Internal.Step.Unique.Count': String(count),
  };
  if (node.partitioning) {
    variables['Internal.Step.Partition.ID'] = partitionId;
    variables['Internal.Step.Partition.Number'] = String(copy).padStart(3, '0');
  }
  return variables;
}
