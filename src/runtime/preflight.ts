import type { ConnectionDefinition } from '../document/connection.js';
import { repointed } from '../document/connection.js';
import type { NodeDefinition } from '../document/definition.js';
import { attempt, FileError, UnsupportedError } from '../values/errors.js';
import { reachableEntries } from '../document/job.js';
import { activeLogTables } from '../document/log-table.js';
import { activeGraph } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import type { Definition } from '../project/workspace.js';
import { variablesOf, type RunOptions, type Runtime } from './execution.js';
import { verifyLogTable } from './log-tables/verify.js';
import { locate } from './references.js';
import { verifyConnection } from '../database/dialects.js';
import { readSettings, type FileReference } from '../document/settings.js';
import { verifySwitches } from './switches.js';

/**
 * Finds all that a file needs and samovar lacks, in the files it runs too where their paths are known by now.
 * Any other fault is left for the run to meet, since an earlier entry may yet put it right.
 */
export async function findUnsupported(
  definition: Definition,
  options: Pick<RunOptions, 'runtime' | 'variables' | 'parameters'>,
  seen = new Set<string>(),
): Promise<FileError[]> {
  if (seen.has(definition.file)) return [];
  seen.add(definition.file);
  const { runtime } = options;
  const variables = variablesOf(definition, options);
  const found: FileError[] = [];
  try {
    if (seen.size === 1) verifySwitches();
  } catch (error) {
    found.push(new FileError({ file: definition.file }, (error as UnsupportedError).message));
  }
  for (const table of activeLogTables(definition.logTables, variables)) {
    try {
      verifyLogTable(table, definition, (name) => runtime.workspace.connection(name, definition, variables));
    } catch (error) {
      if (error instanceof UnsupportedError)
        found.push(new FileError({ file: definition.file, line: table.xml.line }, error.message));
    }
  }
  for (const node of attempt(() => activeNodes(definition)) ?? []) {
    const references: FileReference[] = [];
    try {
      await inspect(node, definition, runtime, variables, references);
    } catch (error) {
      const place = { file: definition.file, line: node.xml.line, step: node.name };
      if (error instanceof UnsupportedError) found.push(new FileError(place, error.message));
    }
    for (const reference of references) {
      const child = attempt(() => runtime.workspace.load(locate(reference, definition, runtime.workspace)));
      if (child) found.push(...(await findUnsupported(child, { runtime, variables }, seen)));
    }
  }
  return found;
}

export const activeNodes = (definition: Definition): NodeDefinition[] =>
  definition.kind === 'job' ? [...reachableEntries(definition).keys()] : activeGraph(definition).steps;

async function inspect(
  node: NodeDefinition,
  owner: Definition,
  runtime: Runtime,
  variables: Variables,
  references: FileReference[],
): Promise<void> {
  const type = await (owner.kind === 'job' ? runtime.entries : runtime.steps).of(node);
  const settings = readSettings(type.settings, node.xml, {
    variables,
    connection: (name): ConnectionDefinition =>
      attempt(() => runtime.workspace.connection(name, owner, variables)) ?? repointed(name, ''),
    verifyConnection,
    onRead: ({ kind }, value) => kind === 'reference' && references.push(value as FileReference),
  });
  type.verify?.(settings);
}
