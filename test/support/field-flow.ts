// Checks a step's declared field flow against what the step does. The step runs twice on the same rows, the second time
// with null in every field that its flow does not read. Nothing may change but the fields that it only passes on.
import { cpSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isSameOrNumbered } from '../../src/sdk/field-flow.js';
import { sameName } from '../../src/values/names.js';
import { readTree } from './cases/changed-files.js';
import { run } from './run.js';

const isRead = ({ reads, changes }, field) =>
  reads === 'all' || [...reads, ...changes].some((name) => isSameOrNumbered(name, field));

/** The names under which the flow says that an input field leaves the step. */
function namesAfter({ keeps, renames, drops }, field) {
  const newNames = renames.filter(({ from }) => sameName(from, field)).map(({ to }) => to);
  const isKept = keeps
    ? keeps.some((name) => sameName(name, field))
    : !newNames.length && !drops.some((name) => sameName(name, field));
  return isKept ? [field, ...newNames] : newNames;
}

/** Calls `onRows` with each batch on its way into a step, and passes on what that gives. */
function intercept(hop, onRows) {
  const push = hop.push.bind(hop);
  hop.push = (rows) => push(onRows(rows, hop.layout));
}

/** Records a step's output, and keeps it from the later steps, so that they do the same in every run. */
function recordOutput(step, record) {
  step.watch({
    onRows(rows, layout) {
      for (const row of rows) layout.names.forEach((name, i) => record(`field ${name}`, row[i]));
    },
  });
  for (const { target, hops } of step.output.routes) {
    for (const hop of hops) hop.push = (rows) => rows.forEach(() => record(`rows to ${target}`, true));
  }
}

export function copyCase({ folder: source, spec }, folder) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(source, folder, { recursive: true });
  for (const name of spec.folders ?? []) mkdirSync(path.join(folder, name), { recursive: true });
}

/**
 * Runs a case in a fresh copy of its folder, until the step's transformation has run once. Gives all that can be seen of
 * the step's work, by name: its output fields, its counters and log lines, the result, and the files.
 */
async function observe({ testCase, file, stepName }, folder, onInput) {
  const seen: Record<string, unknown> = {};
  const record = (key, value) => ((seen[key] ??= []) as unknown[]).push(value);
  const finished = new AbortController();
  let observed;
  const observer = {
    runStarted(started) {
      if (observed || started.definition.file !== path.join(folder, file)) return;
      observed = started;
      for (const step of started.copiesOf(stepName)) {
        for (const hop of step.inputHops) intercept(hop, (rows, layout) => onInput(rows, layout, step));
        recordOutput(step, record);
      }
    },
    runFinished(ended, { ok, rows, files }) {
      if (ended !== observed) return;
      seen.ok = ok;
      seen.counters = ended.copiesOf(stepName).map(({ counters }) => counters);
      seen['result rows'] = rows.map(({ row }) => row);
      seen['result files'] = [...files.keys()].sort();
      finished.abort();
    },
  };

  copyCase(testCase, folder);
  const startFolder = process.cwd();
  process.chdir(folder);
  try {
    const { log } = await run(readFileSync(testCase.file), {
      folder,
      properties: testCase.spec.variables,
      parameters: testCase.spec.params,
      observers: [observer],
      signal: finished.signal,
    });
    seen.log = log.split(/^(?=\d{4}\/\d\d\/\d\d )/m).filter((line) => line.includes(` - ${stepName}.`));
  } finally {
    process.chdir(startFolder);
  }
  for (const [name, bytes] of readTree(folder)) seen[`file ${name}`] = bytes;
  return seen;
}

const differingKeys = (one, other) =>
  Object.keys({ ...one, ...other }).filter((key) => !isDeepStrictEqual(one[key], other[key]));

/**
 * Gives what changed although the flow says that it cannot, or undefined if no row reaches the step or its transformation
 * fails. The clock must be frozen. `editFlow` lets a test spoil the flow.
 */
export async function unexpectedChanges(subject, folder, editFlow = (flow) => flow) {
  let flow;
  const unread = new Set<string>();
  const original = await observe(subject, folder, (rows, layout, step) => {
    flow ??= editFlow(step.planned.flow);
    for (const [i, name] of layout.names.entries()) {
      if (!isRead(flow, name) && rows.some((row) => row[i] !== null)) unread.add(name);
    }
    return rows;
  });
  if (!flow || !original.ok) return undefined;
  if (!unread.size) return [];

  const withNulls = await observe(subject, folder, (rows, { names }) =>
    rows.map((row) => row.map((value, i) => (unread.has(names[i]) ? null : value))),
  );
  const passedOn = [...unread].flatMap((name) => namesAfter(flow, name)).map((name) => `field ${name}`);
  const changes = differingKeys(original, withNulls).filter(
    (key) => !passedOn.some((name) => isSameOrNumbered(key, name)),
  );
  if (!changes.length) return [];

  // Random values differ between any two runs.
  const unstable = differingKeys(original, await observe(subject, folder, (rows) => rows));
  return changes.filter((key) => !unstable.includes(key));
}
