import type { SendChunks, Step } from '../../../sdk/index.js';
import { scannerFor } from '../../../formats/delimited/escaping-scanner.js';
import {
  countFieldNames,
  firstRecords,
  isConflict,
  isSeparatorLine,
  singleColumnMessage,
  wrongHeaderMessage,
} from '../../../formats/delimited/header.js';
import type { LineSplitter } from '../../../formats/delimited/line-splitter.js';
import type { RecordScanner } from '../../../formats/delimited/record-scanner.js';
import { LineSelector } from '../../../formats/lines/line-selector.js';
import type { Line } from '../../../formats/lines/lines.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import { CONFLICT } from '../../../io/text/text-file.js';
import { LineCounter, ChunkError } from '../../../io/text/text-source.js';
import { FileError, messageOf } from '../../../values/errors.js';
import type { Row } from '../../../values/value.js';
import { ErrorFiles } from '../error-files.js';
import type { FileText } from '../file-text.js';
import { filtersOf, type Edition, type InputSettings } from './input-settings.js';
import { joinsEnclosedLines, lineOptions, lineSplitter, textLines } from './line-reading.js';
import { rowNumberFromEnd, rowReader, type ErrorReport, type RowFrame, type RowReader } from './text-rows.js';

/** Whether every record after the header is one row that depends on no other. Then any thread can decode a chunk. */
function hasIndependentRecords(settings: InputSettings, edition: Edition): boolean {
  const { footerLines, wraps, pageLines, rowNumberField, limit, fields } = settings;
  const hasOption = [footerLines, wraps, pageLines].some((each) => each !== undefined);
  return (
    joinsEnclosedLines(settings, edition) &&
    settings.skipsEmptyLines &&
    !hasOption &&
    !(rowNumberField && settings.ignoredErrors?.skipsLine) &&
    !settings.ignoredErrors?.linesFolder &&
    limit <= 0 &&
    !filtersOf(settings).length &&
    !fields.some(({ repeats }) => repeats)
  );
}

/** Turns the text of one file after another into rows. */
export class TextReader {
  /** Set once the limit has ended a file. */
  isAtLimit = false;
  readonly #splitter: LineSplitter;
  readonly #scanner: RecordScanner;
  readonly #readRow: RowReader;
  readonly #badLines: ErrorFiles;
  /** Kettle numbers rows by this count, in which a row that is copied to several hops counts once for each. */
  #rowsWritten = 0;

  constructor(
    private readonly settings: InputSettings,
    private readonly edition: Edition,
    private readonly step: Step,
    private readonly send: SendChunks,
  ) {
    const { ignoredErrors, encoding } = settings;
    this.#splitter = lineSplitter(settings, edition);
    this.#scanner = scannerFor(settings);
    this.#readRow = rowReader(settings, edition);
    this.#badLines = new ErrorFiles(
      step,
      ignoredErrors?.linesFolder ?? '',
      ignoredErrors?.linesExtension ?? '',
      encoding,
    );
  }

  async read(source: FileText, file: InputFile, frame: RowFrame): Promise<void> {
    if (hasIndependentRecords(this.settings, this.edition)) return this.#readChunks(source, frame);
    await this.#readLines(source, file, frame);
    await this.#badLines.flush();
  }

  async #readChunks(source: FileText, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const count = settings.hasHeader ? Math.max(1, settings.headerLines) : 0;
    const scanner = this.#scanner;
    const records = count ? await firstRecords(source, scanner, count + 1) : [];
    if (count === 1 && records.length > 1 && this.#isAboveHeader(records[0].text, records[1].text)) records.shift();
    const header = records.slice(0, count).at(-1);
    const problem = header && records[count] && this.#headerProblem(header.text, records[count].text);
    if (problem) throw new ChunkError(header.chunk, header.start, problem);
    step.counters.input += Math.min(count, records.length);

    const wholeLength = (bytes: Buffer): number => scanner.wholeRecords(bytes);
    const { ignoredErrors: ignored } = settings;
    const writesPerRow = step.writesPerRow();
    const shape = { leadingCount: frame.leading.length, numberStep: settings.numbersByFile ? 1 : writesPerRow };
    const values = [...frame.leading, ...frame.trailing];
    const numbersRecords = Boolean(settings.rowNumberField);
    if (numbersRecords)
      values[values.length - rowNumberFromEnd(settings, frame)] = settings.numbersByFile ? 1 : this.#rowsWritten + 1;
    const inputBefore = step.counters.input;

    if (!ignored || !(ignored.textField || step.log.shows('Detailed'))) {
      const explain = (error: unknown): Promise<Error> => source.explain(error);
      const options = { values, numbersRecords, explain };
      await this.send(source.chunks(wholeLength, header?.end), shape, options);
    } else {
      // The errors need line numbers, so the chunks are decoded in order on this thread.
      const lines = new LineCounter();
      const reportAt = (chunk: Buffer, at: number): ErrorReport =>
        this.#report(source, lines.lineAt(source.offsetOf(chunk) + at));
      const chunks = source.countedChunks(wholeLength, lines, header?.end);
      await this.send(chunks, { ...shape, reportAt }, { values, inOrder: true });
    }
    this.#rowsWritten += writesPerRow * (step.counters.input - inputBefore);
  }

  async #readLines(source: FileText, file: InputFile, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const selector = new LineSelector(lineOptions(settings, this.edition), step.counters);
    const numberFromEnd = rowNumberFromEnd(settings, frame);
    const writesPerRow = step.writesPerRow();
    let records = 0;

    /** Returns true if the limit is reached. */
    const put = (record: Line | undefined): boolean => {
      if (!record) return false;
      const { header } = selector;
      if (!records && header && this.#isAboveHeader(header.text, record.text)) {
        selector.header = record;
        step.counters.input--;
        return false;
      }
      const problem = ++records === 1 && header && this.#headerProblem(header.text, record.text);
      if (problem) throw new FileError({ file: source.name, line: header.number }, problem);
      const row = this.#rowOf(record, source, file, frame);
      if (!row) return false;
      if (settings.rowNumberField)
        row[row.length - numberFromEnd] = settings.numbersByFile ? records : this.#rowsWritten + 1;
      this.#rowsWritten += writesPerRow;
      step.put(row);
      this.isAtLimit = settings.limit > 0 && step.counters.input >= settings.limit;
      return this.isAtLimit;
    };

    reading: for await (const lines of textLines(source, settings, this.edition)) {
      for (const line of lines) {
        if (put(selector.take(line))) return;
        if (selector.hasEnded) break reading;
      }
      await this.#badLines.flush();
      await step.flush();
    }
    put(selector.end());
  }

  /** Whether a line is Excel's `sep=` line, with the real header after it. */
  #isAboveHeader(line: string, next: string): boolean {
    const { separator, fields } = this.settings;
    return isSeparatorLine(line, separator) && countFieldNames(this.#splitter.split(next), fields) > 0;
  }

  /**
   * A header may be a title without delimiters. That is an error if the next line has none either, or is the real
   * header.
   */
  #headerProblem(header: string, next: string): string | undefined {
    const { fileType, separator, fields } = this.settings;
    if (fileType !== 'CSV' || fields.length < 2) return undefined;
    if (isConflict(header, this.settings)) return CONFLICT;
    const cells = this.#splitter.split(next).map((cell) => cell.trim().toLowerCase());
    if (header.includes(separator))
      return wrongHeaderMessage({ text: header, cells: this.#splitter.split(header) }, cells, this.settings);
    const isWrong = cells.length === 1 || fields.some(({ name }, i) => cells[i] === name.toLowerCase());
    return isWrong ? singleColumnMessage(header, separator) : undefined;
  }

  #rowOf({ text, number: line, place }: Line, source: FileText, file: InputFile, frame: RowFrame): Row | undefined {
    const cells = this.#splitter.split(text);
    const report: ErrorReport = (messages) => {
      // As in Kettle, a line is listed once for each of its bad fields.
      this.#badLines.note(file, messages.map(() => place).join('\n'));
      return this.#report(source, line)(messages);
    };
    try {
      if (cells.length === 1 && isConflict(text, this.settings)) throw new Error(CONFLICT);
      return this.#readRow(cells, frame, report, this.#mayBeInvalid(source) ? source : undefined);
    } catch (error) {
      throw new FileError({ file: source.name, line }, messageOf(error));
    }
  }

  /** A width in bytes may also cut a valid character in two. */
  #mayBeInvalid({ hasInvalid }: FileText): boolean {
    return hasInvalid || (this.settings.fileType === 'Fixed' && this.settings.unit === 'Bytes');
  }

  #report(source: FileText, line: number): ErrorReport {
    return (messages) => {
      const placed = messages.map((message) => new FileError({ file: source.name, line }, message).message);
      for (const message of placed) this.step.log.write('Detailed', message);
      return placed;
    };
  }
}
