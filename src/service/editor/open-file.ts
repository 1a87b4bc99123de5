import { existsLocally, writeLocalFile } from '../../io/local-files.js';
import { readXmlBytes } from '../../io/text/xml-file.js';
import { hashOf, readDraft, removeDraft, writeDraft } from './drafts.js';

const MAX_UNDO_BYTES = 256 << 20;

/** A request was made on a file that has changed since. */
export class ConflictError extends Error {}

/** A file's content in the editor, with its earlier states. Every change is in a draft before it takes effect. */
export class OpenFile {
  bytes: Buffer;
  /** These start from the clock, so that a page cannot take an earlier editor's version for this one's. */
  version = Date.now();
  meaning = this.version;
  #base: string;
  #past: Buffer[] = [];
  #future: Buffer[] = [];
  /** What the last change was to. More typing in the same place is undone together with it. */
  #subject: string | undefined;

  constructor(readonly path: string) {
    const draft = readDraft(path);
    this.bytes = draft?.bytes ?? readXmlBytes(path);
    this.#base = draft?.base ?? hashOf(this.bytes);
  }

  get isUnsaved(): boolean {
    return hashOf(this.bytes) !== this.#base;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** It is undefined if the file has been deleted. */
  get onDisk(): Buffer | undefined {
    return existsLocally(this.path) ? readXmlBytes(this.path) : undefined;
  }

  get isChangedOnDisk(): boolean {
    const { onDisk } = this;
    return !onDisk || hashOf(onDisk) !== this.#base;
  }

  /** Takes up a change on disk, unless that would drop unsaved work. */
  followDisk(): void {
    const { onDisk } = this;
    if (!onDisk || hashOf(onDisk) === this.#base || (this.isUnsaved && !onDisk.equals(this.bytes))) return;
    this.revert();
    // To undo and save would overwrite the other's change unasked.
    this.#past = [];
  }

  change(bytes: Buffer, { subject, isOnlyLooks = false }: { subject?: string; isOnlyLooks?: boolean } = {}): void {
    if (bytes.equals(this.bytes)) return;
    const before = this.bytes;
    this.#become(bytes, isOnlyLooks);
    if (subject === undefined || subject !== this.#subject) this.#past.push(before);
    if (this.#past.length * bytes.length > MAX_UNDO_BYTES) this.#past.shift();
    this.#future = [];
    this.#subject = subject;
  }

  undo(): void {
    this.#travel(this.#past, this.#future);
  }

  redo(): void {
    this.#travel(this.#future, this.#past);
  }

  /** Drops the unsaved changes, which can be undone. */
  revert(): void {
    const bytes = readXmlBytes(this.path);
    this.#base = hashOf(bytes);
    this.change(bytes);
    removeDraft(this.path);
  }

  save(overwrites: boolean): void {
    if (!overwrites && this.isChangedOnDisk)
      throw new ConflictError('The file has changed on disk since it was opened.');
    if (!this.onDisk?.equals(this.bytes)) writeLocalFile(this.path, this.bytes);
    this.#base = hashOf(this.bytes);
    this.#subject = undefined;
    removeDraft(this.path);
  }

  #travel(from: Buffer[], to: Buffer[]): void {
    const before = this.bytes;
    if (!from.length) return;
    this.#become(from[from.length - 1], false);
    from.pop();
    to.push(before);
    this.#subject = undefined;
  }

  #become(bytes: Buffer, isOnlyLooks: boolean): void {
    if (hashOf(bytes) === this.#base) removeDraft(this.path);
    else writeDraft(this.path, { base: this.#base, bytes });
    this.bytes = bytes;
    this.version++;
    if (!isOnlyLooks) this.meaning = this.version;
  }
}
