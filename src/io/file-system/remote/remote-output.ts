import path from 'node:path';
import { messageOf } from '../../../values/errors.js';
import { newTemporaryFolder } from '../../local-files.js';
import { cleanUpNow } from '../../process/clean-up.js';
import { OutputFile } from '../local/output-file.js';
import type { Draft, FileSink, OutputOptions } from '../provider.js';
import { retrying } from './retry.js';
import type { Part, RemoteScope, Upload } from './store.js';

/**
 * A file that is written to a server in parts. Each part waits in a local file until the server has it. So it can be
 * sent again, and an open output holds neither memory nor a connection.
 */
export class RemoteOutput implements FileSink, Draft {
  readonly #folder = newTemporaryFolder('samovar-upload-');
  readonly #sending: Promise<void>[] = [];
  #part: Part;
  #spool: OutputFile;
  #state: 'open' | 'committed' | 'ended' = 'open';
  #isRestSent = false;

  constructor(
    readonly name: string,
    private readonly upload: Upload,
    private readonly scope: RemoteScope,
    private readonly hold: OutputOptions['hold'],
    readonly startsEmpty: boolean,
    readonly wasMissing: boolean,
  ) {
    this.#part = this.#newPart(1, 0);
    this.#spool = new OutputFile(this.#part.file, { append: true });
  }

  async write(bytes: Uint8Array): Promise<void> {
    const { upload } = this;
    for (let at = 0; at < bytes.length;) {
      if (this.#state !== 'open') throw new Error(`Could not write to ${this.name}: It has been closed.`);
      const room = upload.hasDraft ? upload.partBytes(this.#part.number) - this.#part.size : Infinity;
      if (room > 0) {
        const taken = bytes.subarray(at, at + room);
        this.#spool.write(taken);
        this.#part.size += taken.length;
        at += taken.length;
      } else {
        await this.#sendPart();
        this.#part = this.#newPart(this.#part.number + 1, this.#part.start + this.#part.size);
        this.#spool = new OutputFile(this.#part.file, { append: true });
      }
    }
  }

  async commit(): Promise<void> {
    if (this.#state !== 'open') return;
    this.#state = 'committed';
    this.#spool.commit();
    if (!this.hold) return this.publish();
    if (this.upload.hasDraft) await this.#orDrop(() => this.#sendRest());
    this.hold({ name: this.name, publish: () => this.publish(), discard: () => this.#drop() });
  }

  publish(): Promise<void> {
    return this.#orDrop(async () => {
      this.#part.isWhole = this.#part.number === 1;
      if (!this.#isRestSent) await this.#sendRest();
      await retrying(`write to ${this.name}`, this.scope, () => this.upload.publish());
      this.#state = 'ended';
      cleanUpNow(this.#folder);
    });
  }

  discard(): void {
    if (this.#state === 'open') this.#drop();
  }

  #newPart(number: number, start: number): Part {
    return { number, start, size: 0, file: path.join(this.#folder, String(number)), isWhole: false };
  }

  /** Starts to send the current part, once there is room for it. A failure is thrown by a later call. */
  async #sendPart(): Promise<void> {
    const part = this.#part;
    this.#spool.commit();
    if (this.#sending.length >= this.upload.partsAtOnce) await this.#orDrop(() => this.#sending.shift());
    if (this.#state === 'ended') throw new Error(`Could not write to ${this.name}: It has been closed.`);
    const sent = retrying(`write to ${this.name}`, this.scope, () => this.upload.send(part));
    sent.then(() => cleanUpNow(part.file)).catch(() => undefined);
    this.#sending.push(sent);
  }

  async #sendRest(): Promise<void> {
    await this.#sendPart();
    await Promise.all(this.#sending);
    this.#isRestSent = true;
  }

  async #orDrop(work: () => Promise<void> | undefined): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#drop();
      throw error;
    }
  }

  #drop(): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    this.#spool.discard();
    const { scope } = this;
    // A part that is still on its way would make the draft again.
    scope.connections.cleanUp(async (signal) => {
      await Promise.allSettled(this.#sending);
      cleanUpNow(this.#folder);
      await retrying(`remove the draft of ${this.name}`, { ...scope, signal }, () => this.upload.discard(signal)).catch(
        (error: unknown) => scope.warn(`A draft of ${this.name} may be left on the server. ${messageOf(error)}`),
      );
    });
  }
}
