import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { formatLogLine, Log } from '../../src/sdk/log.js';
import { systemProperties } from '../../src/project/environment.js';
import { createTopRun, createRuntime, rootVariables } from '../../src/tools/run/launch.js';
import { materialized } from '../../src/values/field.js';
import { toJson } from '../../src/values/json.js';
import { platform } from '../../src/values/platform.js';
import { scratch } from './files.js';

/**
 * Runs a .ktr's or .kjb's text in this process, in `folder`, which `${DIR}` names. Gives the top-level steps' rows as JSON
 * values, and their counters, by name. `watch: false` leaves rows unrecorded, so that threads can be used.
 */
export async function run(
  source,
  {
    folder = scratch(),
    properties = {},
    parameters = {},
    connections = {},
    watch = true,
    signal = undefined,
    observers = [],
  } = {},
) {
  const file = path.join(folder, source.includes('<job>') ? 'main.kjb' : 'main.ktr');
  writeFileSync(file, source);
  platform.configure({
    properties: systemProperties({
      KETTLE_HOME: folder,
      'user.language': 'en',
      'user.country': 'US',
      DIR: folder,
      ...properties,
    }),
  });
  const seen = { rows: {}, rejected: {}, counters: {}, entries: [], log: '', folder };
  const json = (row, layout) =>
    layout.columns.map((column) => toJson(column.reader()(row), materialized(column.field).type));
  const observer = {
    runStarted(started) {
      for (const step of started.parent ? [] : (started.steps ?? [])) {
        const [rows, rejected] = [(seen.rows[step.name] ??= []), (seen.rejected[step.name] ??= [])];
        seen.counters[step.name] = step.counters;
        if (!watch) continue;
        step.watch({
          onRows: (batch, layout) => batch.forEach((row) => rows.push(json(row, layout))),
          onRejected: (row, layout) => rejected.push(json(row, layout)),
        });
      }
    },
    entryFinished: (job, { name }, { ok }) => job.parent || seen.entries.push([name, ok]),
  };
  const runtime = createRuntime({ connections }, [observer, ...observers]);
  const log = new Log('Test', 'Basic', [(line) => (seen.log += formatLogLine(line))]);
  const result = await createTopRun(runtime.workspace.load(file), {
    runtime,
    log,
    variables: rootVariables(),
    parameters,
    signal,
  }).execute();
  return { ...seen, result, ok: result.ok };
}

/** Starts a built command (pan, kitchen or samovar). `done` gives its exit code and output. `shell` runs first. */
export function start(command, args, { cwd = undefined, env = {}, shell = '' } = {}) {
  const script = path.resolve(import.meta.dirname, `../../dist/${command}.js`);
  const [program, ...words] = [...(shell ? ['sh', '-c', `${shell}; exec "$@"`, 'sh'] : []), process.execPath, script];
  const child = spawn(program, [...words, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const command = (name, args, options = {}) => start(name, args, options).done;
