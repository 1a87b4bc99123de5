import { foldCase } from '../../values/text.js';
import type { Line } from './lines.js';

export interface LineFilter {
  text: string;
  /** Where in a line the text must start. If it is negative, the text may be anywhere. */
  position: number;
  /** Whether a line that is filtered out also ends the file. */
  endsFile: boolean;
  /** Whether the lines that match are kept, not left out. */
  isPositive: boolean;
}

export interface LineOptions {
  hasHeader: boolean;
  headerLines: number;
  /** Undefined if there is no footer. */
  footerLines: number | undefined;
  /** The number of further lines over which each record is wrapped. */
  wraps: number | undefined;
  /** The number of records on a page, if the file is a printout. */
  pageLines: number | undefined;
  /** The number of lines above the first page of a printout. */
  documentHeaderLines: number;
  skipsEmptyLines: boolean;
  filters: readonly LineFilter[];
}

function matches({ text, position }: LineFilter, line: string): boolean {
  if (!text) return false;
  return position < 0 ? line.includes(text) : foldCase(line.slice(position, position + text.length)) === foldCase(text);
}

/** Picks one file's records from its lines: leaves out headers, footers and filtered lines, and joins wrapped ones. */
export class LineSelector {
  /** The last line of the header. */
  header: Line | undefined;
  /** Set once a filter has ended the file. */
  hasEnded = false;
  readonly #needsMatch: boolean;
  readonly #possibleFooter: Line[] = [];
  #documentHeaderLeft = 0;
  #unfilteredLeft: number;
  #headerLeft: number;
  #pageFooterLeft = 0;
  #recordsOnPage = 0;
  #wrapped: Line | undefined;
  #wrapsLeft = 0;
  #place = 0;

  constructor(
    private readonly options: LineOptions,
    /** It counts here the lines that Kettle counts as input. */
    private readonly counters: { input: number },
  ) {
    const { hasHeader, headerLines, pageLines, documentHeaderLines, filters } = options;
    this.#needsMatch = filters.some(({ isPositive }) => isPositive);
    if (pageLines !== undefined) this.#documentHeaderLeft = documentHeaderLines;
    // Kettle skips a line even if the header has 0 lines.
    this.#headerLeft = hasHeader ? Math.max(1, headerLines) : 0;
    this.#unfilteredLeft = hasHeader ? headerLines : 0;
  }

  /** Takes the next line, and returns the record that it completes, if any. */
  take(line: Line): Line | undefined {
    this.#place += line.breaks ?? 0;
    if (this.#documentHeaderLeft-- > 0) return undefined;
    const isFiltered = this.#unfilteredLeft-- <= 0;
    if ((this.options.skipsEmptyLines && !line.text) || (isFiltered && !this.#passes(line.text))) return undefined;
    // Kettle counts from 0, and leaves out the lines that have been skipped.
    line.place = this.#place++;
    if (this.#wrapped || (!this.#headerLeft && this.#pageFooterLeft <= 0)) return this.#beforeFooter(line);
    this.counters.input++;
    if (this.#pageFooterLeft-- > 0) return undefined;
    this.#headerLeft--;
    this.header = line;
    return undefined;
  }

  /** Call this at the end of the file. It returns a wrapped record that is incomplete, if there is one. */
  end(): Line | undefined {
    if (this.#possibleFooter.length) this.counters.input++;
    return this.#wrapped;
  }

  #passes(line: string): boolean {
    let isWanted = !this.#needsMatch;
    for (const filter of this.options.filters) {
      if (!matches(filter, line)) continue;
      isWanted = filter.isPositive;
      if (isWanted) continue;
      this.hasEnded = filter.endsFile;
      break;
    }
    return isWanted;
  }

  #beforeFooter(line: Line): Line | undefined {
    const { footerLines = 0, pageLines } = this.options;
    if (footerLines <= 0 || pageLines !== undefined) return this.#unwrapped(line);
    const held = this.#possibleFooter;
    return held.push(line) > footerLines ? this.#unwrapped(held.shift() as Line) : undefined;
  }

  #unwrapped(line: Line): Line | undefined {
    const { wraps = 0, pageLines, footerLines, headerLines } = this.options;
    const record = this.#wrapped ?? line;
    if (record === line) {
      this.counters.input++;
      this.#wrapsLeft = wraps;
    } else record.text += line.text;
    this.#wrapped = this.#wrapsLeft-- > 0 ? record : undefined;
    if (this.#wrapped) return undefined;
    if (++this.#recordsOnPage === pageLines) {
      this.#recordsOnPage = 0;
      this.#pageFooterLeft = footerLines === undefined ? 0 : Math.max(1, footerLines);
      // Kettle expects a header on every later page, even with the header off.
      this.#headerLeft = Math.max(1, headerLines);
    }
    return record;
  }
}
