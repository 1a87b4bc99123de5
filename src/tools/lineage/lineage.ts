import { KETTLE_FILE } from '../../document/file-names.js';
import { findLocalFiles } from '../../io/local-files.js';
import { keepSecretsIn, keepSecretsOfEnvironment, sealing } from '../../project/secrets.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime, requireKnownOptions, type ProjectOptions } from '../run/project.js';
import { byProject, withProjectFiles } from '../run/repointing/project-files.js';
import { withPlatform } from '../run/run-platform.js';
import { Datasets } from './datasets.js';
import { Estate } from './estate.js';
import { GraphBuilder, type LineageGraph } from './graph.js';
import { isNamed, Questions, type ColumnLineage, type FileLineage, type TableLineage } from './questions.js';
import { loadSqlParser } from './sql-parser.js';
import { among } from './streams.js';

export interface LineageOptions extends ProjectOptions {
  /** Values for the parameters of the files that nothing calls. */
  parameters?: Record<string, string>;
  /** Asks who writes and who reads this table, file or URL. */
  table?: string;
  /** Asks where `TABLE.COLUMN` comes from, and what it feeds. */
  column?: string;
}

export interface LineageReport {
  /** The jobs that nothing calls, and the transformations that nothing calls and that call others. */
  entryPoints: string[];
  /** The other files that nothing calls. */
  uncalled: string[];
  files: FileLineage[];
  /** The answers to `table` and `column`, one for each dataset that has the name. */
  tables?: TableLineage[];
  columns?: ColumnLineage[];
  graph: LineageGraph;
}

function columnNamed(text: string): { table: string; column: string } {
  const [, table, column] = /^(.+)\.([^.]+)$/s.exec(text) ?? [];
  if (!table) throw new Error(`The column "${text}" is not of the form TABLE.COLUMN.`);
  return { table, column };
}

/** No file need name a column for `SELECT *` to carry it. Gives the datasets that did not have it. */
function addColumn(datasets: Datasets, { table, column }: { table: string; column: string }): number[] {
  const lacking = datasets.all.filter(({ name, names }) => isNamed(name, table) && !among(names)(column));
  for (const dataset of lacking) dataset.column(column);
  datasets.finish();
  return lacking.map(({ id }) => id);
}

/** Finds what the Kettle files at some paths call, read and write. It runs nothing, and connects to nothing. */
export async function lineage(paths: string | readonly string[], options: LineageOptions = {}): Promise<LineageReport> {
  requireKnownOptions(options, ['parameters', 'table', 'column']);
  const asked = options.column === undefined ? undefined : columnNamed(options.column);
  await loadSqlParser();
  const builder = new GraphBuilder();
  const datasets = new Datasets(builder);
  for (const files of byProject(findLocalFiles([paths].flat(), KETTLE_FILE), options.root)) {
    const project = await withProjectFiles([...files][0], options, {});
    await withPlatform(platformSettings(project), async () => {
      sealing(() => {
        keepSecretsIn(Object.entries(options.parameters ?? {}));
        keepSecretsOfEnvironment();
      });
      await new Estate(builder, datasets, await projectRuntime(project)).add(
        [...files],
        rootVariables(),
        options.parameters,
      );
    });
  }
  datasets.finish();
  const unnamed = asked ? addColumn(datasets, asked) : [];

  const graph = builder.finish();
  const questions = new Questions(graph);
  const files = questions.files();
  const called = new Set(
    files.flatMap(({ path, calls }) => calls.map(({ file }) => file).filter((file) => file !== path)),
  );
  const roots = files.filter(({ path }) => !called.has(path));
  const isEntryPoint = ({ kind, calls }: FileLineage): boolean => kind === 'job' || calls.length > 0;
  return {
    entryPoints: roots.filter(isEntryPoint).map(({ path }) => path),
    uncalled: roots.filter((file) => !isEntryPoint(file)).map(({ path }) => path),
    files,
    tables: options.table === undefined ? undefined : questions.tables(options.table),
    columns: asked && questions.columns(asked.table, asked.column, unnamed),
    graph,
  };
}
