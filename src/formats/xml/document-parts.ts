import { recordChunks, type Chunks } from '../../io/streams/chunks.js';
import { escapeRegExp } from '../../values/text.js';
import { requireRoomForTree, type ParseOptions } from './document.js';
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
const QUESTION = 63;
const START_TAG = /[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>/y;
/** A DOCTYPE ends here at its first inner declaration. */
const OTHER_MARKUP =
  /<(?:!--[^]*?-->|!\[CDATA\[[^]*?]]>|\?[^]*?\?>|![A-Z][^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*(?:>|(?=<)))/y;

/**
 * Finds the last place where the text may be cut, which is after an element that is not inside a unit. It also returns
 * the start tags that are open there; the root's tag includes the prolog. It does not check that the text is well-formed.
 */
function lastCut(text: string, openBefore: string[], isUnit: UnitTest): { end: number; open: string[] } {
  const open = [...openBefore];
  let cut = { end: 0, open: openBefore };
  let level = open.length;
  let hasChanged = false;
  for (let at = text.indexOf('<'), end; at >= 0; at = text.indexOf('<', end)) {
    const kind = text.charCodeAt(at + 1);
    const markup = kind === BANG || kind === QUESTION ? OTHER_MARKUP : START_TAG;
    markup.lastIndex = at;
    if (kind === SLASH) end = text.indexOf('>', at) + 1;
    else end = markup.test(text) ? markup.lastIndex : 0;
    if (!end) break;
    if (markup === OTHER_MARKUP) continue;
    if (kind === SLASH) {
      if (--level < 1) break;
      if (level < open.length) {
        open.pop();
        hasChanged = true;
      }
    } else if (text.charCodeAt(end - 2) !== SLASH) {
      if (level++ === open.length && !isUnit(text, at, level)) {
        open.push(text.slice(level === 1 ? 0 : at, end));
        hasChanged = true;
      }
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
  // The tags that are open before and after a part. They are held as Latin-1, so that no bytes need decoding.
  let before: string[] = [];
  let after: string[] = [];
  let lines = 0;
  const partOf = (bytes: Buffer, closed: string[]): XmlPart => {
    const head = Buffer.from(before.join(''), 'latin1');
    const tail = Buffer.from(closed.map(endTagOf).reverse().join(''), 'latin1');
    return { source: Buffer.concat([head, bytes, tail]), encoding: 'UTF-8', linesBefore: lines - lineEndsIn(head) };
  };

  const isUnit = unitTest(units);
  let isCut = false as boolean;
  const wholeLength = (bytes: Buffer): number => {
    const { end, open } = lastCut(bytes.toString('latin1'), before, isUnit);
    if (!end) requireRoomForTree(bytes);
    after = open;
    isCut = end > 0;
    return end;
  };

  const tooLong = `An element is over ${MAX_PART_BYTES >> 20} MB.`;
  for await (const chunk of recordChunks(chunks, wholeLength, tooLong, MAX_PART_BYTES)) {
    // What follows the last cut closes the document itself.
    yield partOf(chunk, isCut ? after : []);
    if (!isCut) return;
    before = after;
    isCut = false;
    lines += lineEndsIn(chunk);
  }
  yield partOf(Buffer.alloc(0), []);
}
