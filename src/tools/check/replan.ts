import { namesDefinedBy } from '../../database/schema/defined-names.js';
import type { LiveSchemas } from '../../database/schema/live-schema.js';
import { inspectFile, type InspectedFile } from '../../planner/findings/inspect-file.js';
import { Databases } from '../../planner/tables/databases.js';
import type { RunStart } from '../../planner/variables.js';
import { definitionOf, type Definition } from '../../project/workspace.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { ExaminedFile } from './examine.js';
import { familiesOf } from './related-files.js';

export interface ReplannedFile {
  examined: ExaminedFile;
  definition: Definition;
  inspected: InspectedFile;
  start: RunStart<Runtime>;
  /** What its own SQL, and that of the files that run with it, creates or alters. */
  defined: ReadonlySet<string>;
  databases: Databases | undefined;
}

/** The parameters that have one default in all of a family's files, and that none of them sets or passes. */
function certainDefaultsOf(family: readonly ExaminedFile[]): Record<string, string> {
  const defaults = family.flatMap((each) => each.defaults);
  const isCertain = ([name, value]: readonly [string, string]): boolean =>
    !family.some(({ sets }) => sets.has(name)) && defaults.every((other) => other[0] !== name || other[1] === value);
  return Object.fromEntries(defaults.filter(isCertain));
}

/**
 * Plans each file again, now that it is known what the files around it do. A parameter that the run may set is unset, so
 * that its default is not taken for a table's name or a server's address. With `schemas`, the databases describe their fields.
 */
export async function* replan(
  files: ReadonlyMap<string, ExaminedFile>,
  given: RunStart<Runtime>,
  schemas?: LiveSchemas,
): AsyncGenerator<ReplannedFile> {
  for (const family of familiesOf(files)) {
    const defined = new Set(family.flatMap(({ scripts }) => scripts.flatMap(namesDefinedBy)));
    const databases = schemas && new Databases(schemas, defined);
    const defaults = certainDefaultsOf(family);
    for (const examined of family) {
      if (examined.findings.some(({ code }) => code === 'invalid-file')) continue;
      const { file, supplied } = examined;
      const definition = { ...definitionOf(given.runtime.workspace.read(file), file), parameters: [] };
      const variables = given.variables.copy().setAll({ ...defaults, ...given.parameters, ...supplied });
      const start = { runtime: { ...given.runtime, describer: databases }, variables };
      yield { examined, definition, inspected: await inspectFile(definition, start), start, defined, databases };
    }
  }
}
