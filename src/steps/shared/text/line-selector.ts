import type { Counters } from '../../../sdk/index.js';
import { foldCase } from '../../../values/text.js';
import { filtersOf, type Edition, type InputSettings, type LineFilter } from './input-settings.js';
import type { Line } from './text-lines.js';

function matches({ text, position }: LineFilter, line: string): boolean {
  if (!text) return false;
  return position < 0 ? line.includes(text) : foldCase(line.slice(position, position + text.length)) === foldCase(text);
}

/** Picks one file's records from its lines: leaves out headers, footers and filtered lines, and joins wrapped ones. */
export class LineSelector {
  /** The last line of the header. */
  header: Line | undefined;
  /** Set once a filter has ended the file. */
  isOver = false;
  readonly #filters: LineFilter[];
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
    private readonly settings: InputSettings,
    edition: Edition,
    private readonly counters: Counters,
  ) {
    const { hasHeader, headerLines, pageLines, documentHeaderLines } = settings;
    this.#filters = filtersOf(settings);
    this.#needsMatch = this.#filters.some(({ isPositive }) => isPositive);
    // Where a count is 0, Kettle still skips a line.
    if (pageLines !== undefined) this.#documentHeaderLeft = Math.max(documentHeaderLines, Number(edition === 'new'));
    this.#headerLeft = hasHeader ? Math.max(1, headerLines) : 0;
    this.#unfilteredLeft = hasHeader ? headerLines : 0;
  }

  /** Gives the record that this line completes, if any. */
  take(line: Line): Line | undefined {
    this.#place += line.breaks ?? 0;
    if (this.#documentHeaderLeft-- > 0) return undefined;
    const isFiltered = this.#unfilteredLeft-- <= 0;
    if ((this.settings.skipsEmptyLines && !line.text) || (isFiltered && !this.#passes(line.text))) return undefined;
    // Kettle counts from 0, and leaves out the lines that were passed over so far.
    line.place = this.#place++;
    if (this.#wrapped || (!this.#headerLeft && this.#pageFooterLeft <= 0)) return this.#beforeFooter(line);
    this.counters.input++;
    if (this.#pageFooterLeft-- > 0) return undefined;
    this.#headerLeft--;
    this.header = line;
    return undefined;
  }

  /** Gives a wrapped record that the end of the file cut short. */
  end(): Line | undefined {
    if (this.#possibleFooter.length) this.counters.input++;
    return this.#wrapped;
  }

  #passes(line: string): boolean {
    let isWanted = !this.#needsMatch;
    for (const filter of this.#filters) {
      if (!matches(filter, line)) continue;
      isWanted = filter.isPositive;
      if (isWanted) continue;
      this.isOver = filter.endsFile;
      break;
    }
    return isWanted;
  }

  #beforeFooter(line: Line): Line | undefined {
    const { footerLines = 0, pageLines } = this.settings;
    if (footerLines <= 0 || pageLines !== undefined) return this.#unwrapped(line);
    const held = this.#possibleFooter;
    return held.push(line) > footerLines ? this.#unwrapped(held.shift() as Line) : undefined;
  }

  #unwrapped(line: Line): Line | undefined {
    const { wraps = 0, pageLines, footerLines, headerLines } = this.settings;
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
