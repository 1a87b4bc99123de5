import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { defineStep } from '../../engine/define-step.js';
import { flag } from '../../engine/settings.js';
import type { StepCopy } from '../../engine/step-copy.js';
import type { Sink } from '../../files/sink.js';
import { textFile } from './shared/text-files.js';
import { TextOutput, textOutput } from './shared/text-output.js';

/** The standard input of a command. As in Java, the command is split at blanks and no shell reads it. */
async function commandSink(command: string, step: StepCopy): Promise<Sink> {
  const [program, ...args] = command.trim().split(/\s+/);
  const child = spawn(program, args);
  await once(child, 'spawn');
  const closed = once(child, 'close');
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => step.log.write('Basic', text.trimEnd()));
  // A broken pipe is reported to the write that meets it.
  child.stdin.on('error', () => undefined);
  return {
    write: (bytes) =>
      new Promise((resolve, reject) => void child.stdin.write(bytes, (error) => (error ? reject(error) : resolve()))),
    async commit() {
      child.stdin.end();
      await closed;
      if (child.exitCode !== 0) throw new Error(`${program} ended with ${child.exitCode ?? child.signalCode}.`);
    },
    discard: () => void child.kill(),
  };
}

const schema = { ...textOutput.settings, isCommand: flag('file/is_command', { inject: 'RUN_AS_COMMAND' }) };

export default defineStep<typeof schema, TextOutput, undefined, Uint8Array>({
  type: 'TextFileOutputLegacy',
  writes: () => true,
  summary: 'Writes rows as text to a file or to the standard input of a command.',
  ...textOutput,
  differences: [...textOutput.differences, 'A command that ends with an error fails the step.'],
  settings: schema,
  async start({ settings, step }) {
    if (!settings.isCommand) return textOutput.start({ settings, step });
    const sink = await commandSink(settings.file.name, step);
    step.onClose((outcome) => (outcome === 'failed' ? sink.discard() : sink.commit()));
    // As in Kettle, a command gets neither header nor footer.
    const output = new TextOutput({ ...settings, hasFooter: false }, step);
    output.current = textFile(sink, settings.encoding, true, false);
    return output;
  },
  create(context) {
    const { settings } = context;
    const undivided = { ...settings, nameField: undefined, splitEvery: 0 };
    return textOutput.create({ ...context, settings: settings.isCommand ? undivided : settings });
  },
});
