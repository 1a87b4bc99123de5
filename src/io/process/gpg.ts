// Runs the user's GnuPG, which has the keys. Data and passphrases reach it through a pipe, and never on its command line.
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Chunks } from '../streams/chunks.js';
import { startProgram } from './program.js';

export interface Gpg {
  file: string;
  /** They make it read a passphrase from the first line of its input. */
  passphraseArgs: string[];
}

export interface GpgCall {
  args: string[];
  input?: Chunks;
  passphrase?: string;
}

/** Yields what gpg writes. It throws at the end if gpg has failed, so nothing that it gave may be used before then. */
export async function* runGpg(
  program: Gpg,
  { args, input = [], passphrase }: GpgCall,
  signal: AbortSignal,
): AsyncGenerator<Buffer> {
  if (passphrase?.includes('\n')) throw new Error('A passphrase cannot have a line break.');
  const givenUp = new AbortController();
  const options = { signal: AbortSignal.any([signal, givenUp.signal]), takesInput: true };
  const passphraseArgs = passphrase ? program.passphraseArgs : [];
  const gpg = await startProgram([program.file, '--batch', ...passphraseArgs, ...args], options);

  let readError: unknown;
  async function* allInput(): AsyncGenerator<Buffer> {
    if (passphrase) yield Buffer.from(`${passphrase}\n`);
    try {
      for await (const chunk of input) yield chunk;
    } catch (error) {
      readError = error;
    }
  }
  // A failure to write means that gpg has ended, and its status then says why.
  const writing = pipeline(allInput, gpg.input as NodeJS.WritableStream).catch(() => undefined);
  const ending = Promise.all([gpg.ended, text(gpg.errors), writing]);
  ending.catch(() => undefined);
  try {
    yield* gpg.output as AsyncIterable<Buffer>;
    const [status, errors] = await ending;
    if (readError) throw readError as Error;
    if (status !== 0) throw new Error(`GPG ended with the status ${status}: ${errors.trim()}`);
  } finally {
    givenUp.abort();
  }
}

/** From release 2.1, gpg asks a person for a passphrase unless it gets an option that the older ones refuse. */
export async function gpgAt(file: string, signal: AbortSignal): Promise<Gpg> {
  const version = await text(runGpg({ file, passphraseArgs: [] }, { args: ['--version'] }, signal));
  const isOld = /^.* (1\.\d+|2\.0)\.\d/.test(version);
  return { file, passphraseArgs: [...(isOld ? [] : ['--pinentry-mode', 'loopback']), '--passphrase-fd', '0'] };
}
