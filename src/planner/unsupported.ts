import { missingDataSource, packagesOfConnection } from '../database/dialects.js';
import { repointed, type ConnectionDefinition } from '../document/connection.js';
import { activeLogTables } from '../document/log-table.js';
import type { FileReference } from '../document/settings.js';
import { locate } from '../project/references.js';
import type { Definition } from '../project/workspace.js';
import { attempt, FileError, UnsupportedError, type Place } from '../values/errors.js';
import { catalogFor } from './context.js';
import { activeNodes } from './graph.js';
import { verifyLogTable } from './log-tables.js';
import { packagesOf, readNode, valuesOfKind } from './read-node.js';
import { verifySwitches } from './switches.js';
import { variablesOf, type RunStart } from './variables.js';

interface PackageUse {
  place: Place;
  packages: string[];
}

/**
 * Finds all that a file needs and samovar lacks, optional packages included, also in the files that it runs, where
 * their paths are known by now. Any other fault is left for the run to meet, since an earlier entry may yet put it right.
 */
export async function findUnsupported(root: Definition, rootStart: RunStart): Promise<FileError[]> {
  const { runtime } = rootStart;
  const { workspace } = runtime;
  const found: FileError[] = [];
  const uses: PackageUse[] = [];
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
      const place = { file, line: node.xml.line, step: node.name };
      await noteRefusal(place, async () => {
        const drivers: string[] = [];
        const type = await catalogFor(runtime, definition).of(node);
        const read = readNode(type, node, variables, (name) => {
          const used = anyConnection(name);
          const advice = missingDataSource(used);
          if (advice) found.push(new FileError(place, advice));
          drivers.push(...packagesOfConnection(used));
          return used;
        });
        references = valuesOfKind(read.named, 'reference');
        const packages = [...packagesOf(type, read), ...drivers];
        if (packages.length) uses.push({ place, packages });
      });
      for (const reference of references) {
        const child = attempt(() => workspace.load(locate(reference, definition, workspace)));
        if (child) await search(child, { runtime, variables });
      }
    }
  }

  await noteRefusal({ file: root.file }, verifySwitches);
  await search(root, rootStart);
  return uses.length ? [...found, ...(await refuseMissingPackages(uses))] : found;
}

async function refuseMissingPackages(uses: PackageUse[]): Promise<FileError[]> {
  const { installAdvice, missingPackages } = await import('../io/optional-packages.js');
  const all = missingPackages(uses.flatMap(({ packages }) => packages));
  return uses.flatMap(({ place, packages }) => {
    const needed = all.filter((name) => packages.includes(name));
    return needed.length ? new FileError(place, installAdvice(needed, all)) : [];
  });
}
