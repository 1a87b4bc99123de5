import type { Chunks } from '../../io/archive.js';
import { wholePieces } from '../../io/pieces.js';
import { requireRoomForTree, type ParseOptions } from './document.js';
import { escapeRegExp } from '../../values/text.js';
import type { Unit } from './reach.js';

/** A document, or one made of a part of a longer one. */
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
    tests.some((each) => level >= each.level && ((each.tag.lastIndex = at), each.tag.test(text)));
}

const [BANG, SLASH, QUESTION] = [33, 47, 63];
const START_TAG = /[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>/y;
/** A DOCTYPE ends here at its first inner declaration. */
const OTHER_MARKUP =
  /<(?:!--[^]*?-->|!\[CDATA\[[^]*?]]>|\?[^]*?\?>|![A-Z][^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*(?:>|(?=<)))/y;

/**
 * The last place in some text after an element that is in no unit, and the start tags that are open there. The
 * root's has the prolog before it. Whether the text is well-formed is left to the parser.
 */
function lastCut(text: string, openBefore: string[], isUnit: UnitTest): { end: number; open: string[] } {
  const open = [...openBefore];
  let cut = { end: 0, open: openBefore };
  let [level, hasChanged] = [open.length, false];
  for (let at = text.indexOf('<'), end; at >= 0; at = text.indexOf('<', end)) {
    const kind = text.charCodeAt(at + 1);
    const markup = kind === BANG || kind === QUESTION ? OTHER_MARKUP : START_TAG;
    markup.lastIndex = at;
    end = kind === SLASH ? text.indexOf('>', at) + 1 : markup.test(text) ? markup.lastIndex : 0;
    if (!end) break;
    if (markup === OTHER_MARKUP) continue;
    if (kind === SLASH) {
      if (--level < 1) break;
      if (level < open.length) hasChanged = Boolean(open.pop());
    } else if (text.charCodeAt(end - 2) !== SLASH) {
      if (level++ === open.length && !isUnit(text, at, level))
        hasChanged = Boolean(open.push(text.slice(level === 1 ? 0 : at, end)));
      continue;
    }
    if (level < 1 || level > open.length) continue;
    cut = { end, open: hasChanged ? [...open] : cut.open };
    hasChanged = false;
  }
  return cut;
}

function lineEndsIn(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

const endTagOf = (start: string): string => `</${/^<([^ \t\r\n>]+)/.exec(start.slice(start.lastIndexOf('<')))?.[1]}>`;

/** Cuts UTF-8 into small documents, each with some whole units inside copies of their ancestors. */
export async function* documentParts(chunks: Chunks, units: Unit[]): AsyncGenerator<XmlPart> {
  // Tags are held a character to a byte, so nothing is decoded.
  let [before, after]: string[][] = [[], []];
  let lines = 0;
  const partOf = (bytes: Buffer, closed: string[]): XmlPart => {
    const [head, tail] = [before, closed.map(endTagOf).reverse()].map((tags) => Buffer.from(tags.join(''), 'latin1'));
    return { source: Buffer.concat([head, bytes, tail]), encoding: 'UTF-8', linesBefore: lines - lineEndsIn(head) };
  };
  const isUnit = unitTest(units);
  let isCut = false as boolean;
  const wholeLength = (bytes: Buffer): number => {
    const { end, open } = lastCut(bytes.toString('latin1'), before, isUnit);
    if (!end) requireRoomForTree(bytes);
    [after, isCut] = [open, end > 0];
    return end;
  };
  const tooLong = `An element is over ${MAX_PART_BYTES >> 20} MB.`;
  for await (const piece of wholePieces(chunks, wholeLength, tooLong, MAX_PART_BYTES)) {
    // What follows the last cut closes the document itself.
    yield partOf(piece, isCut ? after : []);
    if (!isCut) return;
    [before, isCut, lines] = [after, false, lines + lineEndsIn(piece)];
  }
  yield partOf(Buffer.alloc(0), []);
}
