import type { Step } from '../../../sdk/index.js';
import type { InputFile } from '../../../io/input-file.js';
import { LineCounter, PieceError } from '../../../io/text-source.js';
import { FileError, messageOf } from '../../../values/errors.js';
import { CONFLICT } from '../../../io/text-file.js';
import type { Row } from '../../../values/value.js';
import type { FileText } from '../file-text.js';
import {
  falseHeader,
  firstRecords,
  isConflict,
  isSeparatorLine,
  namesAmong,
  undividedHeader,
} from './delimited-input.js';
import { ErrorFiles } from './error-files.js';
import { textScanner } from './escaping-scanner.js';
import { filtersOf, type Edition, type InputSettings } from './input-settings.js';
import { lineSplitter, type LineSplitter } from './line-cells.js';
import { LineSelector } from './line-selector.js';
import { joinsEnclosedLines, textLines, type Line } from './text-lines.js';
import { rowReader, type FaultReport, type RowFrame, type RowReader } from './text-rows.js';

/** Whether every record after the header is one row, which depends on no other. */
function isPlain(settings: InputSettings, edition: Edition): boolean {
  const { footerLines, wraps, pageLines, rowNumberField, limit, fields } = settings;
  const hasOption = [footerLines, wraps, pageLines, rowNumberField].some((each) => each !== undefined);
  return (
    joinsEnclosedLines(settings, edition) &&
    settings.skipsEmptyLines &&
    !hasOption &&
    !settings.ignoredErrors?.linesFolder &&
    limit <= 0 &&
    !filtersOf(settings).length &&
    !fields.some(({ repeats }) => repeats)
  );
}

function writesPerRowOf(step: Step): number {
  const routes = step.routesOf(step.main);
  if (step.node.distributes || routes.some(({ partitioning }) => partitioning)) return 1;
  return Math.max(1, routes.flatMap(({ hops }) => hops).length);
}

/** Turns the text of one file after another into rows. */
export class TextReader {
  /** Set once the limit has ended a file. */
  isAtLimit = false;
  readonly #splitter: LineSplitter;
  readonly #readRow: RowReader;
  readonly #badLines: ErrorFiles;
  /** Kettle numbers rows by this count, in which a row that is copied to several hops counts once for each. */
  #rowsWritten = 0;

  constructor(
    private readonly settings: InputSettings,
    private readonly edition: Edition,
    private readonly step: Step,
  ) {
    const { ignoredErrors, encoding } = settings;
    this.#splitter = lineSplitter(settings, edition);
    this.#readRow = rowReader(settings, edition);
    this.#badLines = new ErrorFiles(
      step,
      ignoredErrors?.linesFolder ?? '',
      ignoredErrors?.linesExtension ?? '',
      encoding,
    );
  }

  read(source: FileText, file: InputFile, frame: RowFrame): Promise<void> {
    return isPlain(this.settings, this.edition)
      ? this.#readPieces(source, file, frame)
      : this.#readLines(source, file, frame);
  }

  async #readPieces(source: FileText, file: InputFile, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const count = settings.hasHeader ? Math.max(1, settings.headerLines) : 0;
    const scanner = textScanner(settings);
    const records = count ? await firstRecords(source, scanner, count + 1) : [];
    if (count === 1 && records.length > 1 && this.#isAboveHeader(records[0].text, records[1].text)) records.shift();
    const header = records.slice(0, count).at(-1);
    const fault = header && records[count] && this.#headerFault(header.text, records[count].text);
    if (fault) throw new PieceError(header.piece, header.start, fault);
    step.counters.input += Math.min(count, records.length);
    const wholeLength = (bytes: Buffer): number => scanner.wholeRecords(bytes);
    const { ignoredErrors: ignored } = settings;
    if (!ignored || !(ignored.textField || step.log.shows('Detailed')))
      return step.sendChunks(source.chunks(wholeLength, header?.end), frame, { fileBytes: file.size });
    const lines = new LineCounter();
    const reportAt = (piece: Buffer, at: number): FaultReport =>
      this.#report(source, lines.lineAt(source.offsetOf(piece) + at));
    const pieces = source.countedChunks(wholeLength, lines, header?.end);
    return step.sendChunks(pieces, { ...frame, reportAt }, { inOrder: true });
  }

  async #readLines(source: FileText, file: InputFile, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const selector = new LineSelector(settings, this.edition, step.counters);
    const numberIndex = settings.rowNumberField ? Number(Boolean(settings.fileNameField)) - frame.trailing.length : 0;
    const writesPerRow = writesPerRowOf(step);
    let records = 0;
    /** Gives whether the limit is reached. */
    const put = (record: Line | undefined): boolean => {
      if (!record) return false;
      const { header } = selector;
      if (!records && header && this.#isAboveHeader(header.text, record.text)) {
        selector.header = record;
        step.counters.input--;
        return false;
      }
      const fault = ++records === 1 && header && this.#headerFault(header.text, record.text);
      if (fault) throw new FileError({ file: source.name, line: header.number }, fault);
      const row = this.#rowOf(record, source, file, frame);
      if (!row) return false;
      if (numberIndex) row[row.length + numberIndex] = settings.numbersByFile ? records : this.#rowsWritten + 1;
      this.#rowsWritten += writesPerRow;
      step.put(row);
      return (this.isAtLimit = settings.limit > 0 && step.counters.input >= settings.limit);
    };
    lines: for await (const lines of textLines(source, settings, this.edition)) {
      for (const line of lines) {
        if (put(selector.take(line))) return;
        if (selector.isOver) break lines;
      }
      await step.flush();
    }
    put(selector.end());
  }

  #isAboveHeader(line: string, next: string): boolean {
    const { separator, fields } = this.settings;
    return isSeparatorLine(line, separator) && namesAmong(this.#splitter.split(next), fields) > 0;
  }

  /** A header may be a banner without delimiters, but not if the next line has none either, or is the true header. */
  #headerFault(header: string, next: string): string | undefined {
    const { fileType, separator, fields } = this.settings;
    if (fileType !== 'CSV' || fields.length < 2) return undefined;
    if (isConflict(header, this.settings)) return CONFLICT;
    const cells = this.#splitter.split(next).map((cell) => cell.trim().toLowerCase());
    if (header.includes(separator))
      return falseHeader({ text: header, cells: this.#splitter.split(header) }, cells, this.settings);
    const isAmiss = cells.length === 1 || fields.some(({ name }, i) => cells[i] === name.toLowerCase());
    return isAmiss ? undividedHeader(header, separator) : undefined;
  }

  #rowOf({ text, number: line, place }: Line, source: FileText, file: InputFile, frame: RowFrame): Row | undefined {
    const cells = this.#splitter.split(text);
    const report: FaultReport = (messages) => {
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

  #report(source: FileText, line: number): FaultReport {
    return (messages) => {
      const placed = messages.map((message) => new FileError({ file: source.name, line }, message).message);
      for (const message of placed) this.step.log.write('Detailed', message);
      return placed;
    };
  }
}
