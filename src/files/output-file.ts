import fs from 'node:fs';
import path from 'node:path';
import { clearAtExit, clearAway, forget } from './leftovers.js';
import { cannotWrite, uniqueSuffix } from './spill-file.js';

export interface OutputFileOptions {
  append?: boolean;
  createFolder?: boolean;
}

export const existingAt = (path: string): fs.Stats | null => fs.statSync(path, { throwIfNoEntry: false }) ?? null;

/**
 * A file that appears whole: it is written under another name and renamed by `commit`, keeping the mode of the file it
 * replaces and any symlink to it. Appends, pipes and devices are written in place.
 */
export class OutputFile {
  /** Whether there was nothing in it before this. */
  readonly startsEmpty: boolean;
  readonly #target: string;
  readonly #draft: string | undefined;
  readonly #isAppend: boolean;
  #descriptor: number | undefined;
  #fault: Error | undefined;

  constructor(
    readonly path: string,
    { append = false, createFolder = false }: OutputFileOptions = {},
    existing = existingAt(path),
  ) {
    if (existing?.isDirectory()) throw new Error(`${path} is a folder.`);
    if (!existing) requireFolder(path, createFolder);
    const inPlace = append || path.startsWith('/dev/') || (existing !== null && !existing.isFile());
    this.startsEmpty = !append || !existing?.size;
    this.#target = existing && !inPlace ? fs.realpathSync(path) : path;
    this.#draft = inPlace ? undefined : draftOf(this.#target);
    this.#isAppend = append && (existing?.isFile() ?? true);
    this.#attempt(() => {
      if (existing && !inPlace) fs.accessSync(this.#target, fs.constants.W_OK);
      this.#descriptor = this.#draft ? fs.openSync(this.#draft, 'wx') : fs.openSync(path, 'a');
      if (this.#draft) clearAtExit(this.#draft);
      if (existing && !inPlace) fs.fchmodSync(this.#descriptor, existing.mode);
    });
  }

  write(bytes: Uint8Array): void {
    this.#attempt(() => {
      const descriptor = this.#descriptor as number;
      let written = 0;
      try {
        while (written < bytes.length) written += fs.writeSync(descriptor, bytes, written);
      } catch (error) {
        // Half a row would run into the first row of the next append.
        if (this.#isAppend && written) fs.ftruncateSync(descriptor, fs.fstatSync(descriptor).size - written);
        throw error;
      }
    });
  }

  commit(): void {
    this.#attempt(() => {
      if (!this.#close() || !this.#draft) return;
      fs.renameSync(this.#draft, this.#target);
      forget(this.#draft);
    });
  }

  /** Leaves the previous file as it was. Does nothing after `commit`. */
  discard(): void {
    if (this.#close() && this.#draft) clearAway(this.#draft);
  }

  /** After a fault the file is given up, and every later use fails alike. */
  #attempt(work: () => void): void {
    if (this.#fault) throw this.#fault;
    try {
      work();
    } catch (error) {
      this.#close();
      if (this.#draft) clearAway(this.#draft);
      throw (this.#fault = cannotWrite(this.path, error));
    }
  }

  #close(): boolean {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) fs.closeSync(descriptor);
    return descriptor !== undefined;
  }
}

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

/** The name under which a file is written until it is whole. */
export const draftName = (name: string): string => `.${name.slice(0, 60)}.${uniqueSuffix()}.part`;

const draftOf = (target: string): string => path.resolve(path.dirname(target), draftName(path.basename(target)));
