import { chmodSync, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { environmentUnder, findProgram, findUnder } from './support/programs.js';
import { run } from './support/run.js';

/** A script that starts Debian's Python with its pandas, which may be only unpacked. */
function pythonCommand() {
  const { root, file } = findProgram('pandas');
  const libraries = (environmentUnder(root).LD_LIBRARY_PATH ?? '').split(':');
  const paths = libraries.flatMap((folder) => [folder, `${folder}/blas`, `${folder}/lapack`]).join(':');
  const python = findUnder(root, ['usr/bin/python3']) ?? '/usr/bin/python3';
  const script = `#!/bin/sh\nPYTHONPATH='${path.dirname(file)}' LD_LIBRARY_PATH='${paths}' exec '${python}' "$@"\n`;
  const command = path.join(scratch({ python: script }), 'python');
  chmodSync(command, 0o755);
  return command;
}

const numbered = (prefix, texts) => Object.fromEntries(texts.map((text, i) => [prefix + i, text]));
const python = (script, variables, { inputs = [], fields = [], ...settings } = {}) => ({
  name: 'py',
  type: 'CPythonScriptExecutor',
  py_script: script,
  py_vars_to_get: variables,
  incoming_step_names: numbered('step_name', inputs),
  frame_names: numbered('frame_name', inputs),
  output_fields: { output_field: fields.map((each) => ({ field_name: each.split(':')[0], type: each.split(':')[1] })) },
  ...settings,
});
const runPython = (source, options = {}) =>
  run(source, { ...options, properties: { 'pdi.cpython.command': pythonCommand(), 'user.timezone': 'Asia/Shanghai' } });
const counting = (name, count) =>
  grid(
    name,
    ['n:Integer'],
    Array.from({ length: count }, (_, i) => [i + 1]),
  );

// Importing pandas takes a second, so the steps that need it share one run.
test('rows become data frames and come back, whole, in batches and as samples', async () => {
  const values = grid(
    'values',
    ['text', 'id:Integer', 'x:Number:#.#', 'at:Date:yyyy-MM-dd HH:mm:ss.SSS', 'is:Boolean'],
    [
      ['é, "a"\n\\b', '9007199254740993', '1.25', '2024-03-01 10:00:00.123', 'Y'],
      [null, '2', null, null, 'N'],
    ],
  );
  const declared = ['text:String', 'id:Integer', 'x:Number', 'at:Date', 'is:Boolean', 'hour:String', 'lacking:String'];
  const sampling = { reservoir_sampling: true, reservoir_sampling_size: 3, reservoir_sampling_seed: 1 };
  const scripts = {
    same: python('values["hour"] = values["at"].dt.hour', 'values', { inputs: ['values'], fields: declared }),
    batches: python('sums = few.agg(["sum"])', 'sums', {
      inputs: ['few'],
      rows_to_process: 'Batch',
      rows_to_process_size: 2,
      include_frame_row_index: true,
    }),
    each: python('twice = few.n[0] * 2', 'twice', {
      inputs: ['few'],
      rows_to_process: 'Row by Row',
      include_input_as_output: true,
    }),
    joined: python('both = many.merge(few); size = len(many); found = len(both)', 'size, found', {
      inputs: ['many', 'few'],
    }),
    all: python('', 'many', { py_script: 'pass', inputs: ['many'] }),
    sampled: python('pass', 'many', { inputs: ['many'], fields: ['n:Integer'], ...sampling }),
  };
  const steps = Object.entries(scripts).map(([name, step]) => ({ ...step, name }));
  const reservoir = { name: 'sample', type: 'ReservoirSampling', reservoir_sampling: { sample_size: 3, seed: 1 } };
  const hops = steps.flatMap((step) => Object.values(step.frame_names).map((from) => [from, step.name]));
  const sources = [values, counting('few', 3), counting('many', 2500)].map((each) => ({ ...each, distribute: false }));
  const { rows, log } = await runPython(
    ktr([...sources, ...steps, reservoir], { hops: [...hops, ['many', 'sample']] }),
  );

  expect(rows.same, log).toEqual([
    [...rows.values[0], '10.0', null],
    [...rows.values[1], null, null],
  ]);
  expect(rows.batches.map(([index, sum]) => [index, Number(sum)])).toEqual([
    ['sum', 3],
    ['sum', 3],
  ]);
  expect(rows.each).toEqual([
    ['1', '2'],
    ['2', '4'],
    ['3', '6'],
  ]);
  expect(rows.joined).toEqual([['2500', '3']]);
  expect(rows.all.map(Number)).toEqual(rows.many.map(Number));
  expect(rows.sampled).toEqual(rows.sample);
});

test("a job's transformations share their variables, and a file that is left open is written", async () => {
  const folder = scratch({
    'first.py': 'import os\nos.system("echo noise")\nprint("more")\nkept = "é"',
    'a.ktr': ktr([python('', '', { load_script_at_runtime: true, script_to_load: '${DIR}/first.py' })]),
    'b.ktr': ktr([python('out = open("${DIR}/out.txt", "w", encoding="utf-8"); out.write(kept)', '')]),
  });
  const entries = ['a', 'b'].map((name) => ({ name, type: 'TRANS', filename: `\${DIR}/${name}.ktr` }));
  const { ok, log } = await runPython(kjb(entries), { folder });
  expect(ok, log).toBe(true);
  expect(contentOf(folder)).toBe('é');
});

test.each([
  ['import warnings\nwarnings.warn("old")\n1 / 0', 'Line 3: ZeroDivisionError: division by zero'],
  ['import sys; sys.stderr.write("oops")', 'wrote to its error output: oops'],
  ['a = 1', 'The script has not set b.'],
  ['import os; os.write(2, b"gone\\n"); os._exit(7)', 'Python ended with the status 7.'],
])('the script %j fails the step', async (script, message) => {
  const { ok, log } = await runPython(ktr([python(script, 'a,b')]));
  expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
});

test('warnings and, on request, unset variables do not fail the step', async () => {
  const step = python('import warnings; warnings.warn("old"); a = 1', 'a,b', { continue_on_unset_vars: true });
  expect((await runPython(ktr([step]))).rows.py).toEqual([['1', null]]);
});

test('a missing Python is named, and a stop ends a script', async () => {
  const missing = await run(ktr([python('pass', '')]), { properties: { 'pdi.cpython.command': '/no/python' } });
  expect(missing.log).toContain('"/no/python" could not be started');

  const folder = scratch();
  const stop = new AbortController();
  const script = 'import os, time; open("${DIR}/%d.pid" % os.getpid(), "w").close(); time.sleep(100)';
  const running = runPython(ktr([python(script, '')]), { folder, signal: stop.signal });
  const pidFile = await vi.waitUntil(() => readdirSync(folder).find((name) => name.endsWith('.pid')), 20_000);
  stop.abort();
  expect((await running).result.stopped).toBe(true);
  expect(existsSync(`/proc/${parseInt(pidFile)}`)).toBe(false);
});
