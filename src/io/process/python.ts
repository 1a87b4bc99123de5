// A Python process that runs scripts one after another, and keeps their variables. data/python-host.py is its other half.
import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { messageOf } from '../../values/errors.js';
import { stoppable } from '../network/connection.js';
import { eachLine, startProgram, type Program } from './program.js';

export interface Frame {
  name: string;
  /** Its heading and rows, in pieces of whole lines. */
  csv: Iterable<string>;
  booleans: string[];
  dates: string[];
}

export interface ScriptRun {
  frames: Frame[];
  script: string;
  /** The variables to get. */
  names: string[];
  withIndex: boolean;
}

export interface FrameColumn {
  name: string;
  type: 'Boolean' | 'Integer' | 'Number' | 'Date' | 'String';
}

export interface ScriptResult {
  output: string;
  errors: string;
  /** The exception that ended the script. */
  failure?: string;
  /** They are there if the only variable is a data frame. */
  columns?: FrameColumn[];
  rows: (string | null)[][];
  /** Otherwise, the text of each variable, or null if it is not set. */
  texts?: (string | null)[];
}

interface Host {
  program: Program;
  replies: AsyncIterator<string>;
  /** The end of what it has written past `sys.stdout` and `sys.stderr`. */
  lastLines: string[];
  stop: AbortController;
}

const KEPT_LINES = 10;
/** A thread that a script has left running would keep Python from ending. */
const CLOSE_MILLIS = 5000;

async function startHost(command: string): Promise<Host> {
  const stop = new AbortController();
  const file = createRequire(import.meta.url).resolve('#data/python-host.py');
  const program = await startProgram([command, file], { signal: stop.signal, takesInput: true }).catch(
    (cause: unknown) => {
      const advice = 'Name a Python 3 in the variable pdi.cpython.command.';
      throw new Error(`"${command}" could not be started: ${messageOf(cause)}. ${advice}`, { cause });
    },
  );
  const lastLines: string[] = [];
  eachLine(program.errors, (line) => {
    if (lastLines.push(line) > KEPT_LINES) lastLines.shift();
  });
  // A host that has ended is noticed when its reply does not come.
  program.input?.on('error', () => undefined);
  program.ended.catch(() => undefined);
  return { program, replies: createInterface({ input: program.output })[Symbol.asyncIterator](), lastLines, stop };
}

async function exchange({ program, replies, lastLines }: Host, { frames, ...run }: ScriptRun): Promise<ScriptResult> {
  const send = (request: object): Promise<unknown> =>
    new Promise((resolve) => program.input?.write(`${JSON.stringify(request)}\n`, resolve));
  for (const { csv: pieces, ...frame } of frames) {
    for (const csv of pieces) await send({ csv });
    await send({ frame });
  }
  await send(run);

  const rows: ScriptResult['rows'] = [];
  for (let line = await replies.next(); !line.done; line = await replies.next()) {
    const reply = JSON.parse(line.value) as ScriptResult;
    if (Object.hasOwn(reply, 'output')) return { ...reply, rows };
    rows.push(...reply.rows);
  }
  throw new Error([`Python ended with the status ${await program.ended}.`, ...lastLines].join('\n'));
}

export class Python {
  #host: Host | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly command: string) {}

  /** A stop ends the process, and a later script gets a new one. */
  run(run: ScriptRun, signal: AbortSignal): Promise<ScriptResult> {
    const result = this.#queue.then(async () => {
      signal.throwIfAborted();
      const host = (this.#host ??= await startHost(this.command));
      try {
        return await stoppable(
          signal,
          () => host.stop.abort(),
          () => exchange(host, run),
        );
      } catch (error) {
        host.stop.abort();
        this.#host = undefined;
        throw error;
      }
    });
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Python ends by itself at the end of its input, and so writes out the files that a script has left open. */
  async close(): Promise<void> {
    await this.#queue;
    if (!this.#host) return;
    const { program, stop } = this.#host;
    program.input?.end();
    program.output.resume();
    const timer = setTimeout(() => stop.abort(), CLOSE_MILLIS);
    await program.ended.catch(() => undefined);
    clearTimeout(timer);
  }
}
