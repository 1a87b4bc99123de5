import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { charsetNamed, type Charset } from '../../values/charset.js';
import { platform } from '../../values/platform.js';
import { cancelCleanUp, cleanUpAtExit, cleanUpEvenIfKilled, cleanUpNow } from './clean-up.js';
import { outsideChanges } from './outside-changes.js';
import { logFlow } from './log-flow.js';
import { javaCommandLine, type CommandLine } from './windows-command.js';

export interface ProgramOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Whether the caller writes to the program's input. Otherwise that input is empty. */
  takesInput?: boolean;
}

export interface Program {
  input: Writable | null;
  output: Readable;
  errors: Readable;
  /** Its exit status, once its output has been read. Rejects after a stop. */
  ended: Promise<number>;
}

/** A program and its arguments, or on Windows the very line that it gets. */
export type Command = readonly string[] | CommandLine;

const GRACE_MILLIS = 3000;
const hasGroups = process.platform !== 'win32';

/** The command for words that a Kettle file gives to Java's `exec`. */
export const javaCommand = (words: readonly string[]): Command =>
  process.platform === 'win32' ? javaCommandLine(words) : words;

function spawnCommand(command: Command, options: SpawnOptions): ChildProcess {
  if (!('program' in command)) return spawn(command[0], command.slice(1), options);
  const { program, rest, env } = command;
  return spawn(program, [rest], {
    ...options,
    env: { ...(options.env ?? process.env), ...env },
    argv0: /\s/.test(program) ? `"${program}"` : program,
    windowsVerbatimArguments: true,
  });
}

/**
 * Starts a program, without a shell. Throws if it cannot start.
 * It leads a process group of its own, so that a stop also ends whatever it has started.
 */
export async function startProgram(
  command: Command,
  { cwd, env, signal, takesInput }: ProgramOptions,
): Promise<Program> {
  signal.throwIfAborted();
  cleanUpEvenIfKilled();
  const child = spawnCommand(command, { cwd, env, detached: hasGroups, stdio: [takesInput ? 'pipe' : 'ignore'] });
  await once(child, 'spawn');
  const output = child.stdout as Readable;
  const errors = child.stderr as Readable;
  const pid = child.pid as number;
  const group = hasGroups ? -pid : pid;
  cleanUpAtExit(group);
  // Windows may give the id to another process as soon as this one has ended.
  if (!hasGroups) child.on('exit', () => cancelCleanUp(pid));

  const kill = (): void => {
    if (hasGroups || child.exitCode === null) cleanUpNow(group);
    // A process that left the group may still hold the pipes.
    for (const pipe of child.stdio) pipe?.destroy();
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    // Windows has no signal that asks a program to end.
    if (!hasGroups) return kill();
    timer = setTimeout(kill, GRACE_MILLIS);
    try {
      process.kill(group, 'SIGTERM');
    } catch {
      // Every process of the group has ended already.
    }
  };
  async function end(): Promise<number> {
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    try {
      const [code, killedBy] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
      signal.throwIfAborted();
      return code ?? 128 + constants.signals[killedBy];
    } finally {
      if (signal.aborted) kill();
      outsideChanges.count++;
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      cancelCleanUp(group);
    }
  }
  return { input: child.stdin, output, errors, ended: end() };
}

/** The charset in which this system's programs write, and read their scripts. */
export const nativeCharset = (): Charset => charsetNamed(platform.property('native.encoding') || 'UTF-8');

/** Calls `take` with each line of a stream, and pauses the stream while the log is full. */
export function eachLine(input: Readable, take: (line: string) => void): void {
  const charset = nativeCharset();
  const lines = createInterface({ input: input.setEncoding('latin1'), crlfDelay: Infinity });
  lines.on('line', (line) => take(charset.decode(Buffer.from(line, 'latin1'))));
  input.on('data', () => {
    if (!logFlow.isHeld) return;
    input.pause();
    void logFlow.room().then(() => input.resume());
  });
}

/** Runs a program to its end, and gives its exit status. */
export async function runProgram(
  command: Command,
  options: ProgramOptions & Record<'onOutput' | 'onError', (line: string) => void>,
): Promise<number> {
  const { output, errors, ended } = await startProgram(command, options);
  eachLine(output, options.onOutput);
  eachLine(errors, options.onError);
  return ended;
}
