import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../values/errors.js';
import { Draft } from './draft.js';
import { cannotWrite } from './spill/spill-file.js';

export interface OutputFileOptions {
  append?: boolean;
  createFolder?: boolean;
  /** Takes over the draft at `commit`, to publish it later. */
  hold?: (draft: Draft) => void;
}

export const existingAt = (path: string): fs.Stats | null => fs.statSync(path, { throwIfNoEntry: false }) ?? null;

/** A step may write to thousands of files by turns. Those that were opened first are closed until they are needed. */
const MAX_OPEN_FILES = 32;
const openFiles = new Set<OutputFile>();

/** A file that appears whole: it is written as a `Draft`, until `commit`. Appends, pipes and devices are written in place. */
export class OutputFile {
  /** Whether there was nothing in it before this. */
  readonly startsEmpty: boolean;
  readonly #hold: OutputFileOptions['hold'];
  readonly #isRegular: boolean;
  #draft: Draft | undefined;
  #descriptor: number | undefined;
  #isOver = false;
  #fault: Error | undefined;

  constructor(
    readonly path: string,
    { append = false, createFolder = false, hold }: OutputFileOptions = {},
    existing = existingAt(path),
  ) {
    if (existing?.isDirectory()) throw new Error(`${path} is a folder.`);
    if (!existing) requireFolder(path, createFolder);
    this.#isRegular = !isStream(path) && (existing?.isFile() ?? true);
    this.startsEmpty = !append || !existing?.size;
    this.#hold = hold;
    this.#attempt(() => {
      if (this.#isRegular && !append) this.#draft = new Draft(path, existing !== null);
      this.#open(() => this.#draft?.create() ?? fs.openSync(path, 'a'));
    });
  }

  write(bytes: Uint8Array): void {
    this.#attempt(() => {
      const descriptor = this.#reopened();
      let written = 0;
      try {
        while (written < bytes.length) written += fs.writeSync(descriptor, bytes, written);
      } catch (error) {
        // Half a row would run into the first row of the next append.
        if (this.#isRegular && written) fs.ftruncateSync(descriptor, fs.fstatSync(descriptor).size - written);
        throw error;
      }
    });
  }

  commit(): void {
    if (this.#isOver && !this.#fault) return;
    this.#attempt(() => {
      this.#draft?.imitate(this.#reopened());
      this.#close();
    });
    this.#isOver = true;
    if (this.#draft && this.#hold) this.#hold(this.#draft);
    else this.#draft?.publish();
  }

  /** Leaves the previous file as it was. Does nothing after `commit`. */
  discard(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#draft?.discard();
    this.#close();
  }

  /** After a fault the file is given up, and every later use fails alike. */
  #attempt(work: () => void): void {
    if (this.#fault) throw this.#fault;
    try {
      work();
    } catch (error) {
      this.discard();
      throw (this.#fault = cannotWrite(this.path, error));
    }
  }

  #open(open: () => number): number {
    const [first] = openFiles;
    if (openFiles.size >= MAX_OPEN_FILES) first.#setAside();
    this.#descriptor = open();
    if (this.#isRegular) openFiles.add(this);
    return this.#descriptor;
  }

  /** A fault in closing is this file's, and is told at its next use. */
  #setAside(): void {
    attempt(() => this.#attempt(() => this.#close()));
  }

  #reopened(): number {
    if (this.#isOver) throw new Error('It has been closed.');
    const { O_WRONLY, O_APPEND, O_NOFOLLOW } = fs.constants;
    const draft = this.#draft?.path;
    return (
      this.#descriptor ??
      this.#open(() => (draft ? fs.openSync(draft, O_WRONLY | O_APPEND | O_NOFOLLOW) : fs.openSync(this.path, 'a')))
    );
  }

  #close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    openFiles.delete(this);
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** Such a name, as `/dev/stdout`, is written in place whatever it leads to. */
export const isStream = (name: string): boolean => name.startsWith('/dev/') && !name.startsWith('/dev/shm/');

/** Writes a file in one go. */
export function writeWhole(path: string, bytes: Uint8Array | string, options?: OutputFileOptions): void {
  const file = new OutputFile(path, options);
  try {
    file.write(typeof bytes === 'string' ? Buffer.from(bytes) : bytes);
    file.commit();
  } finally {
    file.discard();
  }
}

export function requireFolder(file: string, create: boolean): void {
  const folder = path.dirname(file);
  if (create) fs.mkdirSync(folder, { recursive: true });
  else if (!fs.existsSync(folder)) throw new Error(`The folder ${folder} does not exist.`);
}
