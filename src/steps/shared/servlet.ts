import { streamWriter, type Sink } from '../../io/streams/sink.js';
import { SERVLET_VARIABLE } from '../../project/variables.js';
import { flag, usedIf, type Setting, type Step } from '../../sdk/index.js';

const STANDARD_OUTPUT = '/dev/stdout';

/** Reads as the file that stands for the servlet's answer, or as undefined if the step writes files of its own. */
export function servletSetting(tag: string, inject?: string): Setting<string | undefined> {
  const isOn = flag(tag, {
    label: 'Pass output to servlet',
    inject,
    about: "The text goes to standard output, or into the answer of the server's `executeTrans`.",
  });
  return {
    ...isOn,
    read: (node, scope) =>
      isOn.read(node, scope) ? scope.variables.get(SERVLET_VARIABLE) || STANDARD_OUTPUT : undefined,
  };
}

export const unlessToServlet = <T>(setting: Setting<T>): Setting<T> =>
  usedIf(({ servlet }: { servlet?: string }) => servlet === undefined, setting);

let writeToOutput: Sink['write'] | undefined;

export async function openServlet({ files, run }: Step, target: string): Promise<Sink> {
  const path = files.resolve(target);
  if (target !== STANDARD_OUTPUT) return files.openOutput(path, { append: true, signal: run.undoing });
  // The stream keeps the text in order with the log, and also works where standard output is a socket.
  writeToOutput ??= streamWriter(process.stdout, 'standard output');
  return { write: writeToOutput, commit: () => undefined, discard: () => undefined };
}
