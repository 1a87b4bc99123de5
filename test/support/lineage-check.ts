// Checks lineage against runs. A case runs again with other values in one input column, which is a field of an input step
// or a column of a table. No field of any step, and no column of a table that the case writes, may then change unless
// lineage says that it depends on that column.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Datasets } from '../../src/tools/lineage/datasets.js';
import { Estate } from '../../src/tools/lineage/estate.js';
import { GraphBuilder } from '../../src/tools/lineage/graph.js';
import { Questions } from '../../src/tools/lineage/questions.js';
import { loadSqlParser } from '../../src/tools/lineage/sql-parser.js';
import { fieldIn } from '../../src/tools/lineage/streams.js';
import { Visit } from '../../src/tools/lineage/visit.js';
import { createRuntime, rootVariables } from '../../src/tools/run/launch.js';
import { sameName } from '../../src/values/names.js';
import { copyCase } from './field-flow.js';
import { CaseTables } from './lineage-tables.js';
import { run } from './run.js';

/** Ways to give a field other values of its type. */
const EDITS = [
  (value, previous) => previous,
  (value) => {
    if (typeof value === 'number') return value + 1;
    return typeof value === 'string' ? `${value}1` : null;
  },
];

const titleOf = ({ step, table, name }) => (table ? `table ${table}.${name}` : `${step}.${name}`);

function editRowsFrom(step, { step: source, name, edit }) {
  for (const hop of step.inputHops.filter(({ from }) => from.name === source)) {
    const push = hop.push.bind(hop);
    let previous = null;
    hop.push = (rows) => {
      const index = hop.layout.indexOf(name);
      for (const row of index < 0 ? [] : rows) [row[index], previous] = [edit(row[index], previous), row[index]];
      return push(rows);
    };
  }
}

/** Runs a case, and gives each field and column with its values. Gives undefined if the change or the run fails. */
async function observe({ testCase, folder, tables }, change = {}) {
  const seen = new Map();
  const keep = (key, place, values) =>
    seen.set(key, { ...place, values: [...(seen.get(key)?.values ?? []), ...values] });
  const observer = {
    runStarted(started) {
      for (const step of started.parent ? [] : (started.steps ?? [])) {
        step.watch({
          onRows(rows, watched) {
            // A mapping's rows are watched before they are renamed.
            const layout = step.outputLayout?.size === watched.size ? step.outputLayout : watched;
            for (const [i, name] of layout.names.entries()) {
              const place = { step: step.name, name, isInput: !step.inputHops.length && !step.copy };
              const values = rows.map((row) => row[i]);
              keep(JSON.stringify([step.name, name, step.copy]), place, values);
            }
          },
        });
        editRowsFrom(step, change);
      }
    },
  };
  await tables?.reset();
  if (change.sql && !(await tables.apply(change.sql, change))) return undefined;
  const filled = change.name ? [] : ((await tables?.filledColumns()) ?? []).map(titleOf);

  copyCase(testCase, folder);
  const startFolder = process.cwd();
  process.chdir(folder);
  try {
    const { variables, params: parameters } = testCase.spec;
    const properties = { ...tables?.variables, ...variables };
    const options = { folder, properties, parameters, observers: [observer], signal: AbortSignal.timeout(3000) };
    const { ok, result } = await run(readFileSync(testCase.file), options);
    if (!ok || result.stopped) return undefined;
  } finally {
    process.chdir(startFolder);
  }
  for (const column of (await tables?.columns()) ?? []) {
    const place = { ...column, isInput: filled.includes(titleOf(column)) };
    keep(`${column.schema} ${titleOf(column)}`, place, await tables.valuesOf(column));
  }
  return seen;
}

/** A source whose fields have no known names, as after `SELECT *`. */
const unnamedSource = (type) => ({
  type: type.type,
  kind: 'source',
  settings: {},
  flow: () => ({ keeps: [] }),
  layout: () => undefined,
});

async function traced({ testCase, folder }, hidesNames) {
  const runtime = createRuntime();
  const load = runtime.steps.load.bind(runtime.steps);
  if (hidesNames)
    runtime.steps.load = async (name) => (name === 'DataGrid' ? unnamedSource(await load(name)) : load(name));
  await loadSqlParser();
  const builder = new GraphBuilder();
  const datasets = new Datasets(builder);
  const estate = new Estate(builder, datasets, runtime);
  const { definition } = estate.open(path.join(folder, `main${path.extname(testCase.file)}`), 'transformation');
  const start = { variables: rootVariables(), parameters: testCase.spec.params };
  const { outputs } = await estate.trace(new Visit(estate, definition, start));
  return { builder, datasets, outputs };
}

/** Gives a function that lists the keys of the fields and columns that a graph calls independent of an input. */
function independence({ builder, datasets, outputs }, seen, editGraph) {
  function nodesOf({ step, table, name }) {
    if (!table) {
      const own = fieldIn(outputs.get(step), name).map(({ node }) => node);
      return { own, isOutput: true, rows: outputs.get(step).rows.map(({ node }) => node) };
    }
    // Lineage does not see views and triggers, so it says nothing of a table that no file names.
    const named = datasets.all.filter(({ place }) => place && sameName(place.table, table));
    return { own: named.map((each) => each.column(name)), isOutput: named.some((each) => each.isWritten), rows: [] };
  }
  const all = [...seen].map(([key, place]) => ({ key, place, ...nodesOf(place) }));
  datasets.finish();
  const questions = new Questions(editGraph(builder.finish()));
  return (input) => {
    const starts = all.find(({ place }) => place === input).own;
    if (input.table && !starts.length) return [];
    const reached = new Set(questions.trails(starts, 'on').map(({ id }) => id));
    return all
      .filter(({ place, isOutput }) => isOutput && (place.table || place.step !== input.step))
      .filter(({ own, rows }) => ![...own, ...rows].some((id) => reached.has(id)))
      .map(({ key }) => key);
  };
}

const differing = (one, other) =>
  [...one.keys()].filter((key) => !isDeepStrictEqual(one.get(key).values, other.get(key)?.values));

/** Counts the pairs of an input column and a later field or column, and lists those that changed although called independent. */
export async function checkLineage(testCase, parent, { database = undefined, editGraph = (graph) => graph } = {}) {
  const tables = database && new CaseTables(testCase, database);
  const subject = { testCase, folder: path.join(parent, 'work'), tables };
  const found = { runs: 0, independent: 0, changed: 0, wrong: [] };
  const original = await observe(subject);
  if (!original) return found;
  const withNames = independence(await traced(subject, false), original, editGraph);
  const withoutNames = independence(await traced(subject, true), original, editGraph);
  let unstable;

  for (const input of [...original.values()].filter(({ isInput }) => isInput)) {
    const independent = [
      ...withNames(input).map((key) => ({ key, way: '' })),
      ...withoutNames(input).map((key) => ({ key, way: ' without names' })),
    ];
    const changes = input.table ? tables.editsOf(input).map((sql) => ({ sql })) : EDITS.map((edit) => ({ edit }));
    for (const change of independent.length ? changes : []) {
      const changed = await observe(subject, { ...input, ...change });
      if (!changed) continue;
      const keys = differing(original, changed);
      found.runs++;
      found.independent += independent.length;
      found.changed += keys.length;
      for (const { key, way } of independent.filter((each) => keys.includes(each.key))) {
        // Random values and the server's times differ between any two runs.
        unstable ??= differing(original, await observe(subject));
        if (!unstable.includes(key)) found.wrong.push(`${titleOf(input)} changed ${titleOf(original.get(key))}${way}`);
      }
    }
  }
  return found;
}
