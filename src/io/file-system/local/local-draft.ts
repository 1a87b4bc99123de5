import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../../values/errors.js';
import { cancelCleanUp, cleanUpAtExit, cleanUpNow } from '../../process/clean-up.js';
import { temporaryFolder } from '../../process/temporary.js';
import { cannotWrite } from '../../streams/write-error.js';
import { draftName } from '../draft-names.js';
import type { Draft } from '../provider.js';
import { removeAbandonedDrafts, TOUCH_MILLIS } from './abandoned-drafts.js';
import { onceNotInUse, requireWritable } from './files-in-use.js';

const COPY_BYTES = 1 << 20;

const openDrafts = new Set<string>();
let touchTimer: NodeJS.Timeout | undefined;

/** Shows other machines that the drafts are still in use. */
function touchAll(): void {
  for (const draft of openDrafts) attempt(() => fs.lutimesSync(draft, new Date(), new Date()));
}

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** The file that a name leads to through any symbolic links, also if it does not exist yet. */
function linkTarget(name: string, exists: boolean): string {
  if (exists) return fs.realpathSync(name);
  if (!fs.lstatSync(name, { throwIfNoEntry: false })) return path.resolve(name);
  return linkTarget(path.resolve(fs.realpathSync(path.dirname(name)), fs.readlinkSync(name)), false);
}

function copyRange(from: number, to: number, start: number, end: number): void {
  const bytes = Buffer.allocUnsafe(COPY_BYTES);
  for (let at = start; at < end;) {
    const length = fs.readSync(from, bytes, 0, Math.min(COPY_BYTES, end - at), at);
    if (!length) throw new Error('Its draft was cut short.');
    at += fs.writeSync(to, bytes, 0, length, at);
  }
}

/** Copies into an existing file. The bytes past its old end come first, so that a full disk leaves it as it was. */
function copyInto(target: string, source: string): void {
  const opened: number[] = [];
  function open(file: string, flags: number): number {
    const descriptor = onceNotInUse(() => fs.openSync(file, flags));
    opened.push(descriptor);
    return descriptor;
  }

  try {
    const from = open(source, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW);
    const to = open(target, fs.constants.O_WRONLY | fs.constants.O_CREAT);
    const size = fs.fstatSync(from).size;
    const oldSize = fs.fstatSync(to).size;
    try {
      copyRange(from, to, oldSize, size);
    } catch (error) {
      fs.ftruncateSync(to, oldSize);
      throw error;
    }
    copyRange(from, to, 0, Math.min(size, oldSize));
    fs.ftruncateSync(to, size);
  } finally {
    for (const descriptor of opened) fs.closeSync(descriptor);
  }
}

/**
 * A draft on this machine. It is renamed into place if it can be given the owner and mode of the file that it replaces.
 * Otherwise it is copied into that file, so that the file keeps its owner and hard links.
 */
export class LocalDraft implements Draft {
  path = '';
  readonly #target: string;
  #canBeRenamed: boolean;

  constructor(
    /** The file's name, as it was given. */
    readonly name: string,
    private readonly replaces: boolean,
  ) {
    this.#target = linkTarget(name, replaces);
    // On Windows, a file's permissions are in its ACL, which Node cannot copy. Nor can an open file be renamed over.
    this.#canBeRenamed = !replaces || process.platform !== 'win32';
  }

  /** Creates the draft's file, and gives a descriptor to write to. */
  create(): number {
    if (this.replaces) requireWritable(this.#target);
    try {
      return this.#createIn(path.dirname(this.#target));
    } catch (error) {
      if (!this.replaces || !['EACCES', 'EPERM', 'EROFS'].includes(codeOf(error))) throw error;
      this.#canBeRenamed = false;
      return this.#createIn(temporaryFolder());
    }
  }

  /** Gives the finished draft the owner, group and mode of the file that it replaces, if that is allowed. */
  copyPermissions(descriptor: number): void {
    const old = this.replaces && this.#canBeRenamed && fs.statSync(this.#target, { throwIfNoEntry: false });
    if (!old) return;
    try {
      const own = fs.fstatSync(descriptor);
      this.#canBeRenamed = old.nlink <= 1;
      if (!this.#canBeRenamed) return;
      if (own.uid !== old.uid || own.gid !== old.gid) fs.fchownSync(descriptor, old.uid, old.gid);
      fs.fchmodSync(descriptor, old.mode);
    } catch {
      this.#canBeRenamed = false;
    }
  }

  publish(): void {
    try {
      if (!this.#canBeRenamed || !this.#rename()) copyInto(this.#target, this.path);
    } catch (error) {
      throw cannotWrite(this.name, error);
    } finally {
      this.discard();
    }
  }

  discard(): void {
    if (openDrafts.delete(this.path)) cleanUpNow(this.path);
  }

  #createIn(folder: string): number {
    removeAbandonedDrafts(folder);
    this.path = path.resolve(folder, draftName(path.basename(this.#target)));
    const descriptor = fs.openSync(this.path, 'wx', this.replaces ? 0o600 : 0o666);
    cleanUpAtExit(this.path);
    openDrafts.add(this.path);
    touchTimer ??= setInterval(touchAll, TOUCH_MILLIS).unref();
    return descriptor;
  }

  /** Gives false for a file that can only be written into, such as one that is mounted into a container. */
  #rename(): boolean {
    try {
      onceNotInUse(() => fs.renameSync(this.path, this.#target));
    } catch (error) {
      if (this.replaces && ['EBUSY', 'EXDEV', 'EPERM', 'EACCES'].includes(codeOf(error))) return false;
      throw error;
    }
    openDrafts.delete(this.path);
    cancelCleanUp(this.path);
    return true;
  }
}
