import type { Writable } from 'node:stream';
import { defineStep, flag, runsProgram, usedIf, type Step } from '../../sdk/index.js';
import { eachLine, javaCommand, startProgram } from '../../io/process/program.js';
import { encodingSink } from '../../io/streams/converting-sinks.js';
import { streamWriter, type Sink } from '../../io/streams/sink.js';
import { TextOutput, textOutput } from '../shared/text/text-output.js';

/** The standard input of a command. As in Java, the command is split at blanks and no shell reads it. */
async function commandSink(command: string, step: Step): Promise<Sink> {
  const [program, ...args] = command.trim().split(/\s+/);
  const signal = step.run.undoing;
  const { input, output, errors, ended } = await startProgram(javaCommand([program, ...args]), {
    signal,
    takesInput: true,
  });
  for (const stream of [output, errors]) eachLine(stream, (line) => step.log.basic(line));
  const write = streamWriter(input as Writable, program);
  const exited = ended.catch(() => undefined);
  step.onClose(() => exited);
  return {
    write: (bytes) =>
      write(bytes).catch((error: unknown) => {
        signal.throwIfAborted();
        throw error;
      }),
    async commit() {
      input?.end();
      const status = await ended;
      if (status) throw new Error(`${program} ended with ${status}.`);
    },
    discard: () => {
      input?.destroy();
    },
  };
}

const schema = {
  ...textOutput.settings,
  file: usedIf(({ isCommand }: { isCommand: boolean }) => !isCommand, textOutput.settings.file),
  isCommand: flag('file/is_command', {
    label: 'Run this as command instead',
    inject: 'RUN_AS_COMMAND',
    about: 'The file name is a command, which gets the rows on its standard input.',
  }),
};

export default defineStep<typeof schema, TextOutput, undefined, Uint8Array>({
  type: 'TextFileOutputLegacy',
  name: 'Text file output (deprecated)',
  kind: 'sink',
  summary: 'Writes rows as text to a file or to the standard input of a command.',
  ...textOutput,
  differences: [...textOutput.differences, 'A command that ends with an error fails the step.'],
  settings: schema,
  effects: (settings) => (settings.isCommand ? [runsProgram(settings.file.name)] : textOutput.effects(settings)),
  async start({ settings, step }) {
    if (!settings.isCommand) return textOutput.start({ settings, step });
    const sink = await commandSink(settings.file.name, step);
    step.onClose((outcome) => (outcome === 'failed' ? sink.discard() : sink.commit()));
    // As in Kettle, a command gets neither header nor footer.
    const output = new TextOutput({ ...settings, hasFooter: false }, step);
    const onLacking = step.log.lackingIn("the command's input");
    output.current = { ...encodingSink(sink, settings.encoding, true, onLacking), needsHeader: false };
    return output;
  },
  create(context) {
    const { settings } = context;
    const singleOutput = { ...settings, nameField: undefined, splitEvery: 0 };
    return textOutput.create({ ...context, settings: settings.isCommand ? singleOutput : settings });
  },
});
