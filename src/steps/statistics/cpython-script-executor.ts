import { readWhole } from '../../io/file-system/input-file.js';
import { Python, type FrameColumn, type ScriptResult } from '../../io/process/python.js';
import { defineStep, outermost, readsFile, runsProgram, type Step, type VariableSource } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { UnsupportedError } from '../../values/errors.js';
import type { Layout } from '../../values/layout.js';
import { decodeStrictly } from '../shared/network/decoding.js';
import { requireNamed } from '../shared/network/fields.js';
import { frameOf } from '../shared/python/frames.js';
import { ScriptOutput, type Table } from '../shared/python/output.js';
import { portionsOf } from '../shared/python/portions.js';
import { pythonSettings, variablesToGet, type PythonSettings } from '../shared/python/settings.js';
import { openStreams } from '../shared/rows/streams.js';

const commandIn = (variables: VariableSource): string =>
  variables.get('pdi.cpython.command') ||
  variables.get('pentaho.cpython.command') ||
  process.env.PENTAHO_CPYTHON_COMMAND ||
  'python';

/** As in Kettle, all the steps of a run share one Python, so a script sees the variables of those before it. */
function pythonOf({ run, variables }: Step): Python {
  const command = commandIn(variables);
  const root = outermost(run);
  return root.shared(`python ${command}`, () => {
    const python = new Python(command);
    root.onFinish(() => python.close());
    return python;
  });
}

const textColumns = (settings: PythonSettings): FrameColumn[] =>
  variablesToGet(settings).map((name) => ({ name, type: 'String' }));

/** It is undefined while one variable may turn out to be a data frame with any columns. */
function knownOutput(settings: PythonSettings, inputs: Layout[]): ScriptOutput | undefined {
  const columns = textColumns(settings);
  return settings.fields.length || columns.length !== 1 ? new ScriptOutput(settings, inputs, columns) : undefined;
}

function tableOf(result: ScriptResult, settings: PythonSettings, { log }: Step): Table | undefined {
  const { output, errors, failure, columns, rows, texts = [] } = result;
  if (output) log.detailed(output.trimEnd());
  if (failure) throw new Error(`The script failed. ${failure}`);
  // As in Kettle, any error output but a warning is a failure.
  if (errors.includes('Warning:')) log.detailed(errors.trimEnd());
  else if (errors) throw new Error(`The script wrote to its error output: ${errors.trimEnd()}`);
  if (columns) return { columns, rows };

  const unset = variablesToGet(settings).filter((_, i) => texts[i] === null);
  if (unset.length && !settings.allowsUnset) throw new Error(`The script has not set ${unset.join(', ')}.`);
  return texts.length === 1 && unset.length ? undefined : { columns: textColumns(settings), rows: [texts] };
}

export default defineStep({
  type: 'CPythonScriptExecutor',
  name: 'CPython script executor',
  kind: 'join',
  summary: 'Runs a Python script on its input as pandas data frames, and outputs a data frame or some variables.',
  differences: [
    'Numbers, line breaks and fractions of a second arrive as they are. Kettle rounds numbers to their masks, turns a line break into "n", and reads microseconds as milliseconds.',
    'An exception always fails the step. Kettle overlooks one that comes with a warning.',
    'Without output fields, the first result decides them. Kettle first runs the script on random rows.',
    'The script runs while any input has rows, and the others give empty frames. Kettle drops the rows that are left when the last input has ended.',
  ],
  settings: pythonSettings,
  effects: ({ scriptFile }, variables) => [
    runsProgram(commandIn(variables)),
    ...(scriptFile === undefined ? [] : [readsFile(scriptFile)]),
  ],
  flow: ({ includesInput }) => ({ reads: 'all', ...(!includesInput && { keeps: [] }) }),
  verify({ script, scriptFile, steps, frames, sampling, fields }) {
    requireNamed({ script: scriptFile ?? script });
    if (steps.length < frames.length) throw new Error('Each frame name needs an input step.');
    if (sampling?.size === 0) throw new Error('The size of the sample must not be 0.');
    const figure = fields.find(({ type }) => type === 'Serializable');
    if (figure) throw new UnsupportedError(`A figure in the field "${figure.name}"`, 'Save it to a file with savefig.');
  },
  async start({ settings: { script, scriptFile }, step }) {
    if (scriptFile === undefined) return script;
    return decodeStrictly(await readWhole(await step.files.find(scriptFile)), charsetNamed('UTF-8'));
  },
  layout: () => undefined,
  expectedLayout: ({ settings, info }) =>
    knownOutput(settings, settings.includesInput ? settings.steps.map((name) => info(name).materialized()) : [])
      ?.layout,
  create: ({ settings, started: script, step }) => ({
    async run() {
      const names = settings.steps.slice(0, settings.frames.length);
      for (const name of step.previousSteps) if (!names.includes(name)) step.stream(name).discard();
      const streams = await openStreams(step, names);
      const layouts = streams.map(({ layout }) => layout.materialized());
      const included = settings.includesInput ? layouts : [];
      const frameNames = settings.frames.map((name) => step.variables.expand(name));
      const request = { script: step.variables.expand(script), names: variablesToGet(settings) };
      const python = pythonOf(step);

      let output = knownOutput(settings, included);
      if (output) step.announce(output.layout);
      for await (const portions of portionsOf(streams, settings)) {
        const frames = portions.map((rows, i) => frameOf(frameNames[i], layouts[i], rows));
        const running = python.run({ ...request, frames, withIndex: settings.includesIndex }, step.signal);
        const table = tableOf(await running, settings, step);
        if (!table) continue;
        output ??= new ScriptOutput(settings, included, table.columns);
        step.announce(output.layout);
        await step.send(output.rowsOf(table, portions));
      }
      step.announce((output ?? new ScriptOutput(settings, included, [])).layout);
    },
  }),
});
