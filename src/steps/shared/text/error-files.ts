import path from 'node:path';
import { writesFile, type Effect, type Step } from '../../../sdk/index.js';
import type { InputFile } from '../../../io/input-file.js';
import { OutputFile } from '../../../io/output-file.js';
import { resolvePath } from '../../../io/paths.js';
import { fromUtf8 } from '../../../io/transcode.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

/** The effects of writing error files into those of the folders that are set. */
export const writesErrorFiles = (...folders: (string | undefined)[]): Effect[] =>
  folders.filter(Boolean).map((folder) => writesFile(folder));

/** Notes about bad input, in one file for each input file, named after it and the time. Without a folder it notes nothing. */
export class ErrorFiles {
  readonly #stamp = dateFormatter('ddMMyyyy-HHmmss')(platform.now());
  readonly #writers = new Map<string, (text: string) => void>();

  constructor(
    private readonly step: Step,
    private readonly folder: string,
    private readonly extension: string,
    private readonly encoding: string,
  ) {}

  note({ baseName }: InputFile, text: string): void {
    if (this.folder) (this.#writers.get(baseName) ?? this.#open(baseName))(`${text}\n`);
  }

  #open(baseName: string): (text: string) => void {
    const name = [baseName, this.#stamp, this.extension].filter(Boolean).join('.');
    const file = new OutputFile(path.join(resolvePath(this.folder), name), { createFolder: true });
    const encode = fromUtf8(this.encoding, true);
    const write = (text: string): void => file.write(encode(Buffer.from(text)));
    this.step.onClose(() => file.commit());
    this.step.addResultFile(file.path);
    this.#writers.set(baseName, write);
    return write;
  }
}
