import { repointed, type ConnectionDefinition } from '../document/connection.js';
import { activeLogTables } from '../document/log-table.js';
import type { FileReference } from '../document/settings.js';
import { locate } from '../project/references.js';
import type { Definition } from '../project/workspace.js';
import { attempt, FileError, UnsupportedError, type Place } from '../values/errors.js';
import { catalogFor } from './context.js';
import { activeNodes } from './graph.js';
import { verifyLogTable } from './log-tables.js';
import { readNode, valuesOfKind } from './read-node.js';
import { verifySwitches } from './switches.js';
import { variablesOf, type RunStart } from './variables.js';

/**
 * Finds all that a file needs and samovar lacks, also in the files that it runs, where their paths are known by now.
 * Any other fault is left for the run to meet, since an earlier entry may yet put it right.
 */
export async function findUnsupported(root: Definition, rootStart: RunStart): Promise<FileError[]> {
  const { runtime } = rootStart;
  const { workspace } = runtime;
  const found: FileError[] = [];
  const searched = new Set<string>();

  async function noteRefusal(place: Place, work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof UnsupportedError) found.push(new FileError(place, error.message));
    }
  }

  async function search(definition: Definition, start: RunStart): Promise<void> {
    const { file } = definition;
    if (searched.has(file)) return;
    searched.add(file);
    const variables = variablesOf(definition, start);
    const connection = (name: string): ConnectionDefinition => workspace.connection(name, definition, variables);
    const anyConnection = (name: string): ConnectionDefinition =>
      attempt(() => connection(name)) ?? repointed(name, '');

    for (const table of activeLogTables(definition.logTables, variables))
      await noteRefusal({ file, line: table.xml.line }, () => verifyLogTable(table, definition, connection));

    for (const node of attempt(() => activeNodes(definition)) ?? []) {
      let references: FileReference[] = [];
      await noteRefusal({ file, line: node.xml.line, step: node.name }, async () => {
        const type = await catalogFor(runtime, definition).of(node);
        references = valuesOfKind(readNode(type, node, variables, anyConnection).named, 'reference');
      });
      for (const reference of references) {
        const child = attempt(() => workspace.load(locate(reference, definition, workspace)));
        if (child) await search(child, { runtime, variables });
      }
    }
  }

  await noteRefusal({ file: root.file }, verifySwitches);
  await search(root, rootStart);
  return found;
}
