import path from 'node:path';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import type { FileSink } from '../../../io/file-system/provider.js';
import { encodingSink, gzipSink, zipSink } from '../../../io/streams/converting-sinks.js';
import type { Sink } from '../../../io/streams/sink.js';
import type { Step } from '../../../sdk/index.js';
import { platform } from '../../../values/platform.js';
import { heldUntilEnd } from '../held-drafts.js';
import { nameSuffix } from '../output-name.js';
import { compressionOf } from './compression.js';
import { fileExtension, type OutputSettings } from './output-settings.js';
import { isOwnFile, soleWriter } from './sole-writer.js';

const NO_HEADER_SWITCH = 'KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER';

/** An open destination that takes UTF-8. */
export interface TextFile extends Sink {
  needsHeader: boolean;
}

/** The files that one copy of a step writes. They appear when it ends, unless it fails. */
export class TextFiles {
  readonly #open = new Map<string, TextFile>();
  readonly #compression: string;
  /** A file that has been opened but is not yet in `#open`. */
  #opening: Sink | undefined;

  constructor(
    private readonly settings: OutputSettings,
    private readonly step: Step,
    private readonly files: FileSystem,
  ) {
    this.#compression = compressionOf(settings);
    // Closers run in reverse order, so this one discards whatever a failed commit leaves.
    step.onClose(() => [this.#opening, ...this.#open.values()].forEach((file) => file?.discard()));
    step.onClose(async (outcome) => {
      if (outcome !== 'failed') for (const file of this.#open.values()) await file.commit();
    });
  }

  /** The suffix for a file that is opened now. */
  suffix(split: number): string {
    const { file, splitEvery } = this.settings;
    const naming = { ...file, extension: fileExtension(this.settings) };
    return nameSuffix(naming, this.step, splitEvery > 0 ? split : undefined);
  }

  async open(name: string, suffix: string): Promise<TextFile> {
    if (!name) throw new Error('The file name is empty.');
    const target = this.files.resolve(name + suffix);
    const known = this.#open.get(target);
    if (known) return known;

    const { appends, encoding, hasHeader, addsToResult } = this.settings;
    const output = await this.#openOutput(target);
    this.#opening = output;
    const needsHeader = hasHeader && (!appends || (output.wasMissing && !platform.isOn(NO_HEADER_SWITCH)));

    const sink = await this.#compressed(output, target);
    const { startsEmpty } = output;
    const guarded = appends ? sink : soleWriter(sink, target, this.step);
    const file = { ...encodingSink(guarded, encoding, startsEmpty, this.step.log.lackingIn(target)), needsHeader };
    this.#open.set(target, file);
    if (addsToResult) this.step.addResultFile(target, `Written by the step ${this.step.name}`);
    return file;
  }

  #openOutput(target: string): Promise<FileSink> {
    const { step, settings } = this;
    return this.files.openOutput(target, {
      append: settings.appends,
      createFolder: settings.createsFolder,
      hold: heldUntilEnd(step, () => isOwnFile(target, step)),
      signal: step.run.undoing,
    });
  }

  #compressed(output: FileSink, target: string): Sink | Promise<Sink> {
    if (this.#compression !== 'Zip') return this.#compression === 'GZip' ? gzipSink(output) : output;
    if (!output.startsEmpty) throw new Error(`Rows cannot be appended to the zip file ${target}.`);
    const { extension } = this.settings.file;
    return zipSink(output, path.basename(target, '.zip') + (extension && `.${extension}`));
  }
}
