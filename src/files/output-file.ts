import fs from 'node:fs';
import path from 'node:path';
import { uniqueSuffix } from './spill-file.js';

export interface OutputFileOptions {
  append?: boolean;
  createFolder?: boolean;
}

/**
 * A file that appears whole: it is written under another name and renamed by `commit`, keeping the mode of the file it
 * replaces and any symlink to it. Appends, pipes and devices are written in place.
 */
export class OutputFile {
  /** Whether there was nothing in it before this. */
  readonly startsEmpty: boolean;
  readonly #target: string;
  readonly #draft: string | undefined;
  #descriptor: number | undefined;

  constructor(
    readonly path: string,
    { append = false, createFolder = false }: OutputFileOptions = {},
  ) {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error(`${path} is a folder.`);
    if (!existing) requireFolder(path, createFolder);
    const inPlace = append || path.startsWith('/dev/') || (existing !== undefined && !existing.isFile());
    this.startsEmpty = !append || !existing?.size;
    this.#target = existing && !inPlace ? fs.realpathSync(path) : path;
    this.#draft = inPlace ? undefined : draftOf(this.#target);
    if (existing && !inPlace) fs.accessSync(this.#target, fs.constants.W_OK);
    this.#descriptor = this.#draft ? fs.openSync(this.#draft, 'wx') : fs.openSync(path, 'a');
    if (existing && !inPlace) fs.fchmodSync(this.#descriptor, existing.mode);
  }

  write(bytes: Uint8Array): void {
    fs.writeFileSync(this.#descriptor as number, bytes);
  }

  commit(): void {
    if (this.#close() && this.#draft) fs.renameSync(this.#draft, this.#target);
  }

  /** Leaves the previous file as it was. Does nothing after `commit`. */
  discard(): void {
    if (this.#close() && this.#draft) fs.rmSync(this.#draft, { force: true });
  }

  #close(): boolean {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) fs.closeSync(descriptor);
    return descriptor !== undefined;
  }
}

/** Writes a file in one go. */
export function writeWhole(path: string, bytes: Uint8Array, options?: OutputFileOptions): void {
  const file = new OutputFile(path, options);
  try {
    file.write(bytes);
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

const draftOf = (target: string): string =>
  path.join(path.dirname(target), `.${path.basename(target).slice(0, 60)}.${uniqueSuffix()}.part`);
