import { mentionsAny } from '../../database/schema/defined-names.js';
import { DefinitionWriter, onDialect } from '../../database/schema/definition-writer.js';
import { LiveSchemas } from '../../database/schema/live-schema.js';
import { repointed } from '../../document/connection.js';
import { KETTLE_FILE } from '../../document/file-names.js';
import { findLocalFiles } from '../../io/local-files.js';
import { unsetVariablesOf } from '../../planner/tables/databases.js';
import { certainInput, tableUseOf } from '../../planner/tables/table-use.js';
import { maskSecrets } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import { messageOf } from '../../values/errors.js';
import { checkRepointing, type CheckOptions } from '../check/check.js';
import { examineAll } from '../check/estate.js';
import { replan, type ReplannedFile } from '../check/replan.js';
import { shortPath, type Place } from '../check/report.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime } from '../run/project.js';
import { byProject, withProjectFiles } from '../run/repointing/project-files.js';
import { withPlatform } from '../run/run-platform.js';
import { TableDefiner, type TableStatements } from './table-statements.js';
import type { WantedTable } from './wanted-tables.js';

export interface DdlOptions extends CheckOptions {
  parameters?: Record<string, string>;
  /** Writes for this kind of database, and not for that of each connection. Every table is then taken to be new. */
  dialect?: string;
}

export interface TableDdl extends TableStatements {
  connection: string;
  schema: string;
  /** It is '' if the name comes in a row. */
  table: string;
  steps: Place[];
}

export interface DdlReport {
  tables: TableDdl[];
  /** The files and steps that could not be read, and so may need more tables. */
  problems: string[];
}

const HIDES_TABLES = ['invalid-file', 'missing-child', 'unsupported-type', 'broken-hop'];

/** Adds the tables that a file's steps change, unless its own job makes them. */
function addTables({ examined, inspected, defined }: ReplannedFile, tables: Map<string, WantedTable>): void {
  for (const { node, effects } of inspected.nodes) {
    for (const effect of effects) {
      if (effect.kind !== 'table' || effect.action === 'read' || !effect.columns) continue;
      if (mentionsAny(effect.table, defined)) continue;
      const key = JSON.stringify([effect.connection.name, effect.schema, effect.table]).toLowerCase();
      const table = tables.get(key) ?? { uses: [], places: [] };
      table.uses.push(tableUseOf(effect, certainInput(inspected.layouts?.get(node.name))));
      table.places.push({ file: shortPath(examined.file), step: node.name });
      tables.set(key, table);
    }
  }
}

async function statementsFor(
  { uses }: WantedTable,
  schemas: LiveSchemas | undefined,
  dialect?: string,
): Promise<TableStatements> {
  const [{ connection, schema, table }] = uses;
  if (!table || referencesIn(`${schema} ${table}`).length)
    return { statements: [], problems: ["Only the run knows the table's name."] };
  try {
    const [unset] = schemas && !dialect ? unsetVariablesOf(connection) : [];
    if (unset) throw new Error(`The connection needs the variable ${unset}, which is not known before the run.`);
    const writer = await DefinitionWriter.for(dialect ? await onDialect(dialect, connection) : connection);
    const live = dialect ? undefined : await schemas?.of(connection);
    return await new TableDefiner(uses, writer, live, !!schemas).define();
  } catch (error) {
    return { statements: [], problems: [maskSecrets(messageOf(error))] };
  }
}

/** The statements that the outputs of a file, and of the files that it runs, need. It changes no database. */
export async function ddl(path: string, options: DdlOptions = {}): Promise<DdlReport> {
  const roots = findLocalFiles([path], KETTLE_FILE);
  if (!roots.length) throw new Error(`There is no .ktr or .kjb file in ${path}.`);
  if (byProject(roots, options.root).length > 1)
    throw new Error(`The files in ${path} do not all have the same samovar.yaml. Name one project at a time.`);
  // A misspelt dialect is refused even if no table is written to.
  if (options.dialect) await onDialect(options.dialect, repointed('', ''));
  const project = await withProjectFiles(roots[0], options, options);
  return withPlatform(platformSettings(project), async () => {
    const start = {
      runtime: await projectRuntime(project),
      variables: rootVariables(),
      parameters: options.parameters,
    };
    const files = await examineAll(roots, start);
    checkRepointing(files, project, start);
    const schemas = options.connect ? new LiveSchemas() : undefined;
    try {
      const wanted = new Map<string, WantedTable>();
      for await (const file of replan(files, start, schemas)) addTables(file, wanted);
      const tables: TableDdl[] = [];
      const written = new Set<string>();
      for (const each of wanted.values()) {
        const [{ connection, schema, table }] = each.uses;
        const { statements, problems } = await statementsFor(each, schemas, options.dialect);
        // Several tables may share a sequence.
        const fresh = statements.filter(
          (sql) => !written.has(connection.name + sql) && written.add(connection.name + sql),
        );
        tables.push({ connection: connection.name, schema, table, steps: each.places, statements: fresh, problems });
      }
      const problems = [...files].flatMap(([file, { findings }]) =>
        findings.flatMap(({ code, line, message }) =>
          HIDES_TABLES.includes(code) ? `${shortPath(file)}:${line} ${message}` : [],
        ),
      );
      return { tables, problems };
    } finally {
      await schemas?.close();
    }
  });
}
