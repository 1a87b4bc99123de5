import type { Step } from '../../sdk/index.js';
import type { OutputFileOptions } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import { encodingSink, fileSink, type Sink } from '../../io/sink.js';
import { heldUntilEnd } from './held-drafts.js';

export interface FileSeriesOptions extends OutputFileOptions {
  encoding: string;
  nextName(): string;
  onOpen(path: string): void;
}

/** The text files that a step writes, one after another. They appear when the step ends, unless it fails. */
export class FileSeries {
  #current: Sink | undefined;

  constructor(
    private readonly step: Step,
    private readonly options: FileSeriesOptions,
  ) {
    step.onClose((outcome) => (outcome === 'failed' ? this.#current?.discard() : this.endFile()));
  }

  async startFile(): Promise<void> {
    const path = resolvePath(this.options.nextName());
    const sink = await fileSink(path, this.step.run.undoing, { ...this.options, hold: heldUntilEnd(this.step) });
    // Held first, so that an unknown encoding leaves no draft behind.
    this.#current = sink;
    this.#current = encodingSink(sink, this.options.encoding, sink.startsEmpty, this.step.log.lackingIn(path));
    this.options.onOpen(path);
  }

  /** Starts a file if none is open. */
  async write(utf8: Uint8Array): Promise<void> {
    if (!this.#current) await this.startFile();
    await this.#current?.write(utf8);
  }

  async endFile(): Promise<void> {
    await this.#current?.commit();
    this.#current = undefined;
  }
}
