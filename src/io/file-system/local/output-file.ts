import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../../values/errors.js';
import { cannotWrite } from '../../streams/write-error.js';
import { isDevice } from '../names.js';
import type { FileSink, OutputOptions } from '../provider.js';
import { onceNotInUse } from './files-in-use.js';
import { makeFolders } from './folders.js';
import { LocalDraft } from './local-draft.js';

/** A step may write to thousands of files in turn. Those that were opened first are closed until they are needed. */
const MAX_OPEN_FILES = 32;
const openFiles = new Set<OutputFile>();

/** A local file that is written as a draft until `commit`. Appends, pipes and devices are written in place. */
export class OutputFile implements FileSink {
  readonly startsEmpty: boolean;
  readonly wasMissing: boolean;
  readonly #hold: OutputOptions['hold'];
  readonly #isRegular: boolean;
  #draft: LocalDraft | undefined;
  #descriptor: number | undefined;
  #hasEnded = false;
  #error: Error | undefined;

  constructor(
    readonly path: string,
    { append = false, createFolder = false, hold }: OutputOptions = {},
    existing = fs.statSync(path, { throwIfNoEntry: false }),
  ) {
    if (existing?.isDirectory()) throw new Error(`${path} is a folder.`);
    if (!existing) requireFolderOf(path, createFolder);
    this.#isRegular = !isDevice(path) && (existing?.isFile() ?? true);
    this.startsEmpty = !append || !existing?.size;
    this.wasMissing = !existing;
    this.#hold = hold;
    this.#attempt(() => {
      if (this.#isRegular && !append) this.#draft = new LocalDraft(path, existing !== undefined);
      this.#open(() => this.#draft?.create() ?? openToAppend(path));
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
        // Windows cannot shorten a file through a descriptor that appends. A draft is discarded anyway.
        if (this.#isRegular && written && !this.#draft)
          fs.truncateSync(this.path, fs.fstatSync(descriptor).size - written);
        throw error;
      }
    });
  }

  commit(): void {
    if (this.#hasEnded && !this.#error) return;
    this.#attempt(() => {
      this.#draft?.copyPermissions(this.#reopened());
      this.#close();
    });
    this.#hasEnded = true;
    if (this.#draft && this.#hold) this.#hold(this.#draft);
    else this.#draft?.publish();
  }

  /** Leaves the previous file as it was. Does nothing after `commit`. */
  discard(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#draft?.discard();
    this.#close();
  }

  /** After an error the file is discarded, and every later use throws the same error. */
  #attempt(work: () => void): void {
    if (this.#error) throw this.#error;
    try {
      work();
    } catch (error) {
      this.discard();
      this.#error = cannotWrite(this.path, error);
      throw this.#error;
    }
  }

  #open(open: () => number): number {
    const [first] = openFiles;
    if (openFiles.size >= MAX_OPEN_FILES) first.#closeForNow();
    this.#descriptor = open();
    if (this.#isRegular) openFiles.add(this);
    return this.#descriptor;
  }

  /** An error in closing belongs to this file, so it is thrown at this file's next use. */
  #closeForNow(): void {
    attempt(() => this.#attempt(() => this.#close()));
  }

  #reopened(): number {
    if (this.#hasEnded) throw new Error('It has been closed.');
    const { O_WRONLY, O_APPEND, O_NOFOLLOW } = fs.constants;
    const draft = this.#draft?.path;
    return (
      this.#descriptor ??
      this.#open(() => (draft ? fs.openSync(draft, O_WRONLY | O_APPEND | O_NOFOLLOW) : openToAppend(this.path)))
    );
  }

  #close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    openFiles.delete(this);
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

const openToAppend = (file: string): number => onceNotInUse(() => fs.openSync(file, 'a'));

function requireFolderOf(file: string, creates: boolean): void {
  const folder = path.dirname(file);
  if (creates) makeFolders(folder);
  else if (!fs.existsSync(folder)) throw new Error(`The folder ${folder} does not exist.`);
}
