import type { Step } from '../../sdk/index.js';
import type { OutputOptions } from '../../io/file-system/provider.js';
import { encodingSink } from '../../io/streams/converting-sinks.js';
import type { Sink } from '../../io/streams/sink.js';
import { heldUntilEnd } from './held-drafts.js';
import { openServlet } from './servlet.js';

interface FileSeriesOptions extends OutputOptions {
  encoding: string;
  /** If it is given, all text goes there, and no file is named. */
  servlet?: string;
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
    if (this.options.servlet) {
      this.#current = await openServlet(this.step, this.options.servlet);
      return;
    }
    const path = this.step.files.resolve(this.options.nextName());
    const sink = await this.step.files.openOutput(path, {
      ...this.options,
      signal: this.step.run.undoing,
      hold: heldUntilEnd(this.step),
    });
    // Set this first, so that the draft is discarded if the encoding turns out to be unknown.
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
