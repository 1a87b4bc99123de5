import { writesFile, type Effect, type Step } from '../../sdk/index.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { joinPath } from '../../io/file-system/names.js';
import type { Sink } from '../../io/streams/sink.js';
import { fromUtf8 } from '../../io/text/transcode.js';
import { dateFormatter } from '../../values/date-format.js';
import { platform } from '../../values/platform.js';

/** The effects of writing error files into those of the folders that are set. */
export const writesErrorFiles = (...folders: (string | undefined)[]): Effect[] =>
  folders.filter(Boolean).map((folder) => writesFile(folder));

interface ErrorFile {
  /** The notes that have not been written yet. */
  pending: string;
  write?: (text: string) => void | Promise<void>;
}

/**
 * Writes notes about bad input, in one file for each input file. That file's name is made of the input file's name and
 * the time. Without a folder, notes are ignored.
 */
export class ErrorFiles {
  readonly #stamp = dateFormatter('ddMMyyyy-HHmmss')(platform.now());
  readonly #files = new Map<string, ErrorFile>();
  readonly #sinks: Sink[] = [];

  constructor(
    private readonly step: Step,
    private readonly folder: string,
    private readonly extension: string,
    private readonly encoding: string,
  ) {
    if (folder) step.onClose(() => this.#close());
  }

  /** Adds a line, which the next `flush` writes. */
  note({ baseName }: InputFile, text: string): void {
    if (!this.folder) return;
    const file = this.#files.get(baseName) ?? { pending: '' };
    file.pending += `${text}\n`;
    this.#files.set(baseName, file);
  }

  async flush(): Promise<void> {
    for (const [baseName, file] of this.#files) {
      const text = file.pending;
      if (!text) continue;
      file.pending = '';
      file.write ??= await this.#open(baseName);
      await file.write(text);
    }
  }

  async #open(baseName: string): Promise<NonNullable<ErrorFile['write']>> {
    const { files } = this.step;
    const name = [baseName, this.#stamp, this.extension].filter(Boolean).join('.');
    const path = joinPath(files.resolve(this.folder), name);
    const encode = fromUtf8(this.encoding, true);
    const sink = await files.openOutput(path, { createFolder: true });
    this.#sinks.push(sink);
    this.step.addResultFile(path);
    return (text) => sink.write(encode(Buffer.from(text)));
  }

  /** The notes are kept even if the step fails. */
  async #close(): Promise<void> {
    try {
      await this.flush();
      for (const sink of this.#sinks) await sink.commit();
    } finally {
      for (const sink of this.#sinks) sink.discard();
    }
  }
}
