// Checks lineage against runs. A case runs again with other values in one column of one input step, and no field of any
// step may change unless lineage says that it depends on that column.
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
import { copyCase } from './field-flow.js';
import { run } from './run.js';

/** Ways to give a column other values of its type. */
const EDITS = [
  (value, previous) => previous,
  (value) => (typeof value === 'number' ? value + 1 : typeof value === 'string' ? `${value}1` : null),
];

async function observe(testCase, folder, change = undefined) {
  const seen = { fields: new Map(), inputs: [], file: '' };
  const observer = {
    runStarted(started) {
      if (started.parent) return;
      seen.file = started.definition.file;
      for (const step of started.steps) {
        const isInput = !step.inputHops.length;
        step.watch({
          onRows(rows, watched) {
            // A mapping's rows are watched before they are renamed.
            const layout = step.outputLayout?.size === watched.size ? step.outputLayout : watched;
            for (const [i, name] of layout.names.entries()) {
              const key = JSON.stringify([step.name, name, step.copy]);
              if (!seen.fields.has(key) && isInput && !step.copy) seen.inputs.push({ step: step.name, name });
              if (!seen.fields.has(key)) seen.fields.set(key, []);
              for (const row of rows) seen.fields.get(key).push(row[i]);
            }
          },
        });
        for (const hop of step.inputHops.filter(({ from }) => from.name === change?.step)) {
          const push = hop.push.bind(hop);
          let previous = null;
          hop.push = (rows) => {
            const index = hop.layout.indexOf(change.name);
            for (const row of index < 0 ? [] : rows)
              [row[index], previous] = [change.edit(row[index], previous), row[index]];
            return push(rows);
          };
        }
      }
    },
  };
  copyCase(testCase, folder);
  const startFolder = process.cwd();
  process.chdir(folder);
  try {
    const { variables: properties, params: parameters } = testCase.spec;
    const options = { folder, properties, parameters, observers: [observer], signal: AbortSignal.timeout(3000) };
    const { ok, result } = await run(readFileSync(testCase.file), options);
    return {
      ...seen,
      ok: ok && !result.stopped,
      graphs: change ? [] : [await traced(seen.file, parameters, false), await traced(seen.file, parameters, true)],
    };
  } finally {
    process.chdir(startFolder);
  }
}

/** A source whose fields have no known names, as after `SELECT *`. */
const unnamedSource = (type) => ({
  type: type.type,
  kind: 'source',
  settings: {},
  flow: () => ({ keeps: [] }),
  layout: () => undefined,
});

async function traced(file, parameters, hidesNames) {
  const runtime = createRuntime();
  const load = runtime.steps.load.bind(runtime.steps);
  if (hidesNames)
    runtime.steps.load = async (name) => (name === 'DataGrid' ? unnamedSource(await load(name)) : load(name));
  await loadSqlParser();
  const builder = new GraphBuilder();
  const estate = new Estate(builder, new Datasets(builder), runtime);
  const { definition } = estate.open(file, 'transformation');
  const { outputs } = await estate.trace(new Visit(estate, definition, { variables: rootVariables(), parameters }));
  return { builder, outputs };
}

const differing = (one, other) => [...one.keys()].filter((key) => !isDeepStrictEqual(one.get(key), other.get(key)));

/** Gives a function that lists the fields of other steps that a graph calls independent of an input column. */
function independence({ builder, outputs }, { fields, inputs }, editGraph) {
  const nodesOf = (step, name) => fieldIn(outputs.get(step), name).map(({ node }) => node);
  const starts = new Map(inputs.map((input) => [input, nodesOf(input.step, input.name)]));
  const all = [...fields.keys()].map((key) => {
    const [step, name] = JSON.parse(key);
    return { key, step, name, nodes: [...nodesOf(step, name), ...outputs.get(step).rows.map(({ node }) => node)] };
  });
  const questions = new Questions(editGraph(builder.finish()));
  return (input) => {
    const reached = new Set(questions.trails(starts.get(input), 'on').map(({ id }) => id));
    return all.filter(({ step, nodes }) => step !== input.step && !nodes.some((id) => reached.has(id)));
  };
}

/** Counts the pairs of an input column and a later field, and lists those that changed although called independent. */
export async function checkLineage(testCase, parent, editGraph = (graph) => graph) {
  const folder = path.join(parent, 'work');
  const found = { runs: 0, independent: 0, changed: 0, wrong: [] };
  const original = await observe(testCase, folder);
  if (!original.ok) return found;
  const independentOf = original.graphs.map((each) => independence(each, original, editGraph));
  let unstable;

  for (const input of original.inputs) {
    const independent = independentOf.flatMap((find, i) =>
      find(input).map((field) => ({ ...field, way: i ? ' without names' : '' })),
    );
    for (const edit of independent.length ? EDITS : []) {
      const changed = await observe(testCase, folder, { ...input, edit });
      if (!changed.ok) continue;
      const keys = differing(original.fields, changed.fields);
      found.runs++;
      found.independent += independent.length;
      found.changed += keys.length;
      for (const { key, step, name, way } of independent.filter((each) => keys.includes(each.key))) {
        // Random values differ between any two runs.
        unstable ??= differing(original.fields, (await observe(testCase, folder, {})).fields);
        if (!unstable.includes(key)) found.wrong.push(`${input.step}.${input.name} changed ${step}.${name}${way}`);
      }
    }
  }
  return found;
}
