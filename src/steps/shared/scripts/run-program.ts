import { javaCommand, startProgram } from '../../../io/process/program.js';
import type { ProgramCall, ProgramOutcome } from '../../../languages/host/services.js';
import type { Run } from '../../../sdk/index.js';

/** Runs a program for users' code. In a preview it is not started, and seems to succeed with no output. */
export async function runProgram(
  words: string[],
  { joinsErrors, ...options }: ProgramCall = {},
  { signal, isDry }: Run,
): Promise<ProgramOutcome> {
  const output: Buffer[] = [];
  const errors: Buffer[] = [];
  let exitCode = 0;
  if (!isDry) {
    const started = await startProgram(javaCommand(words), { ...options, signal });
    started.output.on('data', (chunk: Buffer) => output.push(chunk));
    started.errors.on('data', (chunk: Buffer) => (joinsErrors ? output : errors).push(chunk));
    exitCode = await started.ended;
  }
  return { exitCode, output: Buffer.concat(output), errors: Buffer.concat(errors) };
}
