import type { StepCopy } from '../../../engine/step-copy.js';
import { RecordScanner } from '../../../files/delimited.js';
import type { InputFile } from '../../../files/input-file.js';
import { PieceError, type TextSource } from '../../../files/text-source.js';
import { FileError, messageOf } from '../../../model/errors.js';
import { CONFLICT } from '../../../model/text-file.js';
import { ValueError, type Row, type Value } from '../../../values/value.js';
import {
  falseHeader,
  firstRecords,
  isConflict,
  isSeparatorLine,
  namesAmong,
  undividedHeader,
} from './delimited-input.js';
import { ErrorFiles } from './error-files.js';
import { filtersOf, type Edition, type InputSettings } from './input-settings.js';
import { lineSplitter, type LineSplitter } from './line-cells.js';
import { LineSelector } from './line-selector.js';
import { joinsEnclosedLines, textLines, type Line } from './text-lines.js';
import { cellReader, type RowFrame } from './text-rows.js';

/** Whether every record after the header is one row, which depends on no other. */
function isPlain(settings: InputSettings, edition: Edition): boolean {
  const { escape, enclosure, footerLines, wraps, pageLines, ignoredErrors, rowNumberField, limit, fields } = settings;
  const hasOption = [footerLines, wraps, pageLines, ignoredErrors, rowNumberField].some((each) => each !== undefined);
  return (
    joinsEnclosedLines(settings, edition) &&
    settings.skipsEmptyLines &&
    (!escape || escape === enclosure) &&
    !hasOption &&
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
  readonly #readers: ((text?: string) => Value)[];
  readonly #lastValues: Row;
  readonly #badLines: ErrorFiles;
  #rowsPut = 0;

  constructor(
    private readonly settings: InputSettings,
    private readonly edition: Edition,
    private readonly step: StepCopy,
  ) {
    const { fields, ignoredErrors, encoding } = settings;
    this.#splitter = lineSplitter(settings, edition);
    this.#readers = fields.map((cell) => cellReader(cell, settings, edition));
    this.#lastValues = fields.map(() => null);
    this.#badLines = new ErrorFiles(
      step,
      ignoredErrors?.linesFolder ?? '',
      ignoredErrors?.linesExtension ?? '',
      encoding,
    );
  }

  read(source: TextSource, file: InputFile, frame: RowFrame): Promise<void> {
    return isPlain(this.settings, this.edition)
      ? this.#readPieces(source, file, frame)
      : this.#readLines(source, file, frame);
  }

  async #readPieces(source: TextSource, file: InputFile, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const count = settings.hasHeader ? Math.max(1, settings.headerLines) : 0;
    const records = count ? await firstRecords(source, settings, count + 1) : [];
    if (count === 1 && records.length > 1 && this.#isAboveHeader(records[0].text, records[1].text)) records.shift();
    const header = records.slice(0, count).at(-1);
    const fault = header && records[count] && this.#headerFault(header.text, records[count].text);
    if (fault) throw new PieceError(header.piece, header.start, fault);
    step.counters.input += Math.min(count, records.length);
    const scanner = new RecordScanner(settings);
    await step.sendPieces(
      source.pieces((bytes) => scanner.wholeRecords(bytes), header?.end),
      frame,
      { fileBytes: file.size },
    );
  }

  async #readLines(source: TextSource, file: InputFile, frame: RowFrame): Promise<void> {
    const { settings, step } = this;
    const selector = new LineSelector(settings, this.edition, step.counters);
    const numberIndex = settings.rowNumberField ? Number(Boolean(settings.fileNameField)) - frame.trailing.length : 0;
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
      this.#rowsPut++;
      if (numberIndex) row[row.length + numberIndex] = settings.numbersByFile ? records : this.#rowsPut;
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

  #rowOf(record: Line, source: TextSource, file: InputFile, { leading, trailing }: RowFrame): Row | undefined {
    const { ignoredErrors: ignored, fields } = this.settings;
    const cells = this.#splitter.split(record.text);
    if (cells.length === 1 && isConflict(record.text, this.settings))
      throw new FileError({ file: source.name, line: record.number }, CONFLICT);
    const row = leading.slice();
    const faults: { name: string; message: string }[] = [];
    for (let i = 0; i < fields.length; i++) {
      try {
        row.push(this.#readers[i](cells[i]));
      } catch (error) {
        const placed = new FileError({ file: source.name, line: record.number }, messageOf(error));
        if (!ignored || !(error instanceof ValueError)) throw placed;
        this.step.log.write('Detailed', placed.message);
        faults.push({ name: fields[i].name, message: placed.message });
        row.push(null);
      }
    }
    if (faults.length) this.#badLines.note(file, String(record.number));
    if (faults.length && ignored?.skipsLine) return undefined;
    for (let i = 0; i < fields.length; i++)
      if (fields[i].repeats) this.#lastValues[i] = row[leading.length + i] ??= this.#lastValues[i];
    if (ignored?.countField) row.push(faults.length);
    if (ignored?.namesField) row.push(faults.map(({ name }) => name).join('\t'));
    if (ignored?.textField) row.push(faults.map(({ message }) => message).join('\n'));
    for (const value of trailing) row.push(value);
    return row;
  }
}
