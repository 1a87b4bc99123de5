import { recordChunks, type Chunks } from '../../io/streams/chunks.js';
import { escapeRegExp } from '../../values/text.js';
import type { ParseOptions } from './document.js';
import type { Unit } from './path-scope.js';

/** A whole document, or a small document that was made from a part of a longer one. */
export interface XmlPart extends ParseOptions {
  source: string | Buffer;
}

/** About the longest string that V8 makes. */
const MAX_PART_BYTES = 500 << 20;

/** Tells whether the start tag at a place in some text is that of a unit. */
type UnitTest = (text: string, at: number, level: number) => boolean;

function unitTest(units: Unit[]): UnitTest {
  const tests = units.map(({ level, name }) => {
    const spelled = escapeRegExp(Buffer.from(name).toString('latin1'));
    return { level, tag: new RegExp(name === '*' ? '<' : `<(?:[^ \t\r\n/>:]+:)?${spelled}[ \t\r\n/>]`, 'y') };
  });
  return (text, at, level) =>
    tests.some((each) => {
      if (level < each.level) return false;
      each.tag.lastIndex = at;
      return each.tag.test(text);
    });
}

const BANG = 33;
const SLASH = 47;
const LESS = 60;
const QUESTION = 63;
const START_TAG = /[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>/y;
/** A DOCTYPE ends here at its first inner declaration. */
const OTHER_MARKUP =
  /<(?:!--[^]*?-->|!\[CDATA\[[^]*?]]>|\?[^]*?\?>|![A-Z][^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*(?:>|(?=<)))/y;

/** A place between two elements of a document. */
export interface Cut {
  /** The start tags that are open, as Latin-1, so that no bytes need decoding. The root's includes the prolog. */
  open: { tag: string; id: number }[];
  /** The number of elements that have started. */
  elements: number;
}

/**
 * Finds the last place where the text may be cut, which is after an element that is not inside a unit. It does not check
 * that the text is well-formed.
 */
function lastCut(bytes: Buffer, before: Cut, isUnit: UnitTest): { end: number; cut: Cut } {
  const text = bytes.toString('latin1');
  const open = [...before.open];
  let { elements } = before;
  let cut = { end: 0, elements, openCount: open.length };
  let level = open.length;
  const nextTag = (from: number): number =>
    from < bytes.length && bytes[from] === LESS ? from : text.indexOf('<', from);
  for (let at = text.indexOf('<'), end; at >= 0 && at + 1 < bytes.length; at = nextTag(end)) {
    const kind = bytes[at + 1];
    const markup = kind === BANG || kind === QUESTION ? OTHER_MARKUP : START_TAG;
    markup.lastIndex = at;
    if (kind === SLASH) end = text.indexOf('>', at) + 1;
    else end = markup.test(text) ? markup.lastIndex : 0;
    if (!end) break;
    if (markup === OTHER_MARKUP) continue;
    if (kind === SLASH) {
      if (--level < 1) break;
      if (level < open.length) open.pop();
    } else {
      elements++;
      if (bytes[end - 2] !== SLASH) {
        if (level++ === open.length && !isUnit(text, at, level))
          open.push({ tag: text.slice(level === 1 ? 0 : at, end), id: elements });
        continue;
      }
    }
    if (level >= 1 && level <= open.length) cut = { end, elements, openCount: open.length };
  }
  return { end: cut.end, cut: { open: open.slice(0, cut.openCount), elements: cut.elements } };
}

function lineEndsIn(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

/** Some bytes of a document. The last piece has no cut after it. */
interface Piece {
  bytes: Buffer;
  before: Cut;
  after: Cut | undefined;
  linesBefore: number;
}

export type CutPart = XmlPart & Pick<Piece, 'before' | 'after'>;

export interface CutOptions {
  /** Elements that are cut only if they are longer than `longestPreferred` bytes. */
  preferred?: Unit[];
  longestPreferred?: number;
  /** Sees the bytes in which there is no place for a cut so far. */
  checkUncut?: (bytes: Buffer) => void;
}

/** Cuts UTF-8 into pieces that split no unit. */
export async function* documentPieces(
  chunks: Chunks,
  units: Unit[],
  { preferred = [], longestPreferred = Infinity, checkUncut }: CutOptions = {},
): AsyncGenerator<Piece> {
  const isUnit = unitTest(units);
  const isPreferred = unitTest([...units, ...preferred]);
  let before: Cut = { open: [], elements: 0 };
  let after: Cut | undefined;
  let linesBefore = 0;
  const wholeLength = (bytes: Buffer): number => {
    const { end, cut } = lastCut(bytes, before, bytes.length > longestPreferred ? isUnit : isPreferred);
    if (!end) checkUncut?.(bytes);
    after = end ? cut : undefined;
    return end;
  };

  const tooLong = `An element is over ${MAX_PART_BYTES >> 20} MB.`;
  for await (const bytes of recordChunks(chunks, wholeLength, tooLong, MAX_PART_BYTES)) {
    yield { bytes, before, after, linesBefore };
    if (!after) return;
    before = after;
    after = undefined;
    linesBefore += lineEndsIn(bytes);
  }
  yield { bytes: Buffer.alloc(0), before, after: undefined, linesBefore };
}

export const headOf = ({ open }: Cut): Buffer => Buffer.from(open.map(({ tag }) => tag).join(''), 'latin1');

const endTagOf = (start: string): string => `</${/^<([^ \t\r\n>]+)/.exec(start.slice(start.lastIndexOf('<')))?.[1]}>`;

/** Cuts UTF-8 into small documents, each with some whole units inside copies of their ancestors. */
export async function* documentParts(chunks: Chunks, units: Unit[], options?: CutOptions): AsyncGenerator<CutPart> {
  for await (const { bytes, before, after, linesBefore } of documentPieces(chunks, units, options)) {
    const head = headOf(before);
    // What follows the last cut closes the document itself.
    const ends = after?.open.map(({ tag }) => endTagOf(tag)).reverse() ?? [];
    const source = Buffer.concat([head, bytes, Buffer.from(ends.join(''), 'latin1')]);
    yield { source, encoding: 'UTF-8', linesBefore: linesBefore - lineEndsIn(head), before, after };
  }
}
