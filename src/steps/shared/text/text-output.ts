import {
  writesFile,
  type Effect,
  type FieldFlow,
  type Processor,
  type PureContext,
  type Step,
  type StepContext,
  type Writer,
} from '../../../sdk/index.js';
import { copiedFormats, headerLine, rowWriter } from '../../../formats/delimited/row-writer.js';
import { encodingSink } from '../../../io/streams/converting-sinks.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { charsetNamed } from '../../../values/charset.js';
import { attempt } from '../../../values/errors.js';
import type { Field } from '../../../values/field.js';
import type { Column, Layout } from '../../../values/layout.js';
import { sameName } from '../../../values/names.js';
import type { Row } from '../../../values/value.js';
import { nameReader } from '../file-names.js';
import { readsListedOrAll } from '../flows.js';
import { writesOutput } from '../output-name.js';
import { openServlet } from '../servlet.js';
import { fileExtension, outputSettings, type OutputSettings } from './output-settings.js';
import { TextFiles, type TextFile } from './text-files.js';

/** Writes the header, the footer and the ending line, and tracks the file that rows go to. */
export class TextOutput {
  readonly files: TextFiles;
  current: TextFile | undefined;
  header: Uint8Array = new Uint8Array();
  #hasRows = false;
  #split = 0;

  constructor(
    private readonly settings: OutputSettings,
    private readonly step: Step,
    files = step.files,
  ) {
    this.files = new TextFiles(settings, step, files);
  }

  async openCurrent(): Promise<TextFile> {
    return (this.current ??= await this.files.open(this.settings.file.name, this.files.suffix(this.#split)));
  }

  /** Writes rows to the current file, after its header if that has not been written yet. */
  async write(lines: Uint8Array): Promise<void> {
    const file = this.current ?? (await this.openCurrent());
    if (file.needsHeader) await this.#writeHeader(file);
    this.#hasRows = true;
    await file.write(lines);
  }

  /** Ends the current file of a split and starts the next. */
  async split(): Promise<void> {
    if (this.current && this.settings.hasFooter) await this.#writeHeader(this.current);
    await this.current?.commit();
    this.current = undefined;
    this.#split++;
    await this.write(new Uint8Array());
  }

  async end(): Promise<void> {
    const { hasFooter, endingLine, nameField } = this.settings;
    if (this.current && this.#hasRows && hasFooter) await this.#writeHeader(this.current);
    if (endingLine && nameField === undefined) await this.openCurrent();
    if (!this.current || !endingLine.trim()) return;
    this.step.counters.output++;
    await this.current.write(Buffer.from(endingLine));
  }

  async #writeHeader(file: TextFile): Promise<void> {
    file.needsHeader = false;
    this.step.counters.output++;
    await file.write(this.header);
  }
}

/** As in Kettle, a servlet gets neither header nor footer. */
async function servletOutput(settings: OutputSettings, target: string, step: Step): Promise<TextOutput> {
  const sink = await openServlet(step, target);
  step.onClose(() => sink.commit());
  const output = new TextOutput({ ...settings, hasFooter: false }, step);
  output.current = { ...encodingSink(sink, settings.encoding, true, step.log.lackingIn(target)), needsHeader: false };
  return output;
}

type Context = StepContext<OutputSettings, TextOutput>;

function splittingWriter({ settings, input, started: output, step }: Context): (rows: Row[]) => Promise<void> {
  const writeRow = rowWriter(settings, input);
  const out = new ByteWriter();
  const footerLines = settings.hasFooter ? 1 : 0;
  return async (rows) => {
    await output.write(out.take());
    for (const row of rows) {
      const lines = step.counters.output;
      if (lines > 0 && (lines + footerLines) % settings.splitEvery === 0) {
        await output.write(out.take());
        await output.split();
      }
      writeRow(row, out);
      step.counters.output++;
    }
    await output.write(out.take());
  };
}

function writerByFileField(context: Context, nameField: string): (rows: Row[]) => Promise<void> {
  const { settings, input, started: output, step, variables } = context;
  const writeRow = rowWriter(settings, input);
  const out = new ByteWriter();
  const nameOf = nameReader(input, nameField);
  const suffix = output.files.suffix(0);
  const files = new Map<string, TextFile>();
  const open = async (name: string): Promise<TextFile> => {
    const file = await output.files.open(
      step.run.outputNamedBy(`The field "${nameField}"`, variables.expand(name)),
      suffix,
    );
    files.set(name, file);
    return file;
  };

  return async (rows) => {
    const groups = new Map<TextFile, Row[]>();
    let file: TextFile | undefined;
    for (const row of rows) {
      const name = nameOf(row);
      file = files.get(name) ?? (await open(name));
      const group = groups.get(file);
      if (group) group.push(row);
      else groups.set(file, [row]);
    }
    for (const [target, group] of groups) {
      for (const row of group) writeRow(row, out);
      output.current = target;
      await output.write(out.take());
    }
    // As in Kettle, the footer and the ending line go to the last row's file.
    output.current = file;
    step.counters.output += rows.length;
  };
}

export async function startOutput(settings: OutputSettings, step: Step, files = step.files): Promise<TextOutput> {
  if (settings.servlet) return servletOutput(settings, settings.servlet, step);
  const output = new TextOutput(settings, step, files);
  if (settings.waitsForRows || settings.nameField !== undefined) return output;
  const file = await output.openCurrent();
  // Kettle asks whether the file exists only at the first row, when it has already created it.
  if (settings.appends) file.needsHeader = false;
  return output;
}

/** The parts of the declaration that Text file output shares with its legacy version and S3 file output. */
export const textOutput = {
  differences: [
    'With the enclosure fix, a string that holds a line break is enclosed too.',
    'An enclosure inside an enclosed name of the header is doubled.',
    'With padding on, a null of any type is padded, so later columns stay in place.',
    'A string whose length is 0 or unlimited, such as a PostgreSQL `text`, is neither cut nor padded.',
    "A string that is cut to its length or comes with lazy conversion is written in the file's encoding. Kettle writes it in that of its source.",
    'A file appears only when the step ends, so a failed run leaves the previous file as it was. Appended rows are written directly to the file.',
    'It is an error if two steps, or two copies of a step, would overwrite the same file.',
    'UTF-16 gets one byte order mark, at the start of the file.',
  ],
  settings: outputSettings,
  flow: ({ columns }: OutputSettings): FieldFlow => readsListedOrAll(columns),
  effects(settings: OutputSettings): Effect[] {
    const { file, nameField, splitEvery } = settings;
    if (nameField !== undefined) return [writesFile()];
    return [writesOutput({ ...file, extension: fileExtension(settings), servlet: settings.servlet }, splitEvery > 0)];
  },
  keepsLazy: true,
  verify(settings: OutputSettings): void {
    charsetNamed(settings.encoding);
  },
  start: ({ settings, step }: { settings: OutputSettings; step: Step }): Promise<TextOutput> =>
    startOutput(settings, step),
  encoder({ settings, input, step }: PureContext<OutputSettings, undefined>): (rows: Row[]) => Uint8Array {
    const writeRow = rowWriter(settings, input);
    const out = new ByteWriter();
    return (rows) => {
      for (let i = 0; i < rows.length; i++) writeRow(rows[i], out);
      step.counters.output += rows.length;
      return out.take();
    };
  },
  formatsOf(settings: OutputSettings, input: Layout, { index, field }: Column): Field[] | undefined {
    const namesFile = sameName(field.name, settings.nameField ?? '');
    return namesFile ? undefined : attempt(() => copiedFormats(settings, input, index));
  },
  linesOf: (settings: OutputSettings): OutputSettings | undefined =>
    settings.nameField === undefined ? settings : undefined,
  create(context: Context): Processor | Writer<Uint8Array> {
    const { settings, input, started: output, step } = context;
    const { nameField, splitEvery } = settings;
    const end = (): Promise<void> => output.end();
    output.header = headerLine(settings, input);
    if (settings.servlet || (nameField === undefined && splitEvery <= 0))
      return { write: (lines) => output.write(lines), end };
    const write = nameField === undefined ? splittingWriter(context) : writerByFileField(context, nameField);
    return {
      async batch(rows) {
        await write(rows);
        for (const row of rows) step.put(row);
      },
      end,
    };
  },
};
