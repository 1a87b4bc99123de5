import { isAscii } from 'node:buffer';
import { INVALID, streamDecoder, type Decoder } from './codec.js';
import { codePointsOf, type CharsetTable } from './tables.js';

// An entry of the tree is a code point, NONE, a shift to another plane, or the place of the node for the next byte.
const NONE = -1;
const FIRST_SHIFT = -2;
const NODE_SIZE = 256;
const INVALID_UNIT = INVALID.charCodeAt(0);

const isNode = (entry: number): boolean => entry <= -NODE_SIZE;
const isShift = (entry: number): boolean => entry <= FIRST_SHIFT && !isNode(entry);

/** A tree with an entry for each byte in each node. Its first nodes are the roots of the planes. */
function treeOf(table: CharsetTable): Int32Array {
  const tree: number[] = [];
  const newNode = (): number => tree.push(...new Array<number>(NODE_SIZE).fill(NONE)) - NODE_SIZE;
  const roots = table.planes.map(newNode);
  function add(root: number, code: number, length: number, entry: number): void {
    let node = root;
    for (let later = length - 1; later > 0; later--) {
      const at = node + ((code >> (8 * later)) & 0xff);
      if (tree[at] === NONE) tree[at] = -newNode();
      node = -tree[at];
    }
    tree[node + (code & 0xff)] = entry;
  }
  for (const [plane, codePoints] of codePointsOf(table).entries()) {
    for (const [code, codePoint] of codePoints) add(roots[plane], code, code >> 24, codePoint);
    for (const [target, { shifts = [] }] of table.planes.entries())
      for (const shift of shifts) add(roots[plane], parseInt(shift, 16), shift.length / 2, FIRST_SHIFT - target);
  }
  return Int32Array.from(tree);
}

const isDigit = (byte: number): boolean => byte >= 0x30 && byte <= 0x39;

/** The code point of one of GB18030's codes of four bytes, which are numbered in order; or NONE. */
function rangedCodePoint(ranges: NonNullable<CharsetTable['ranges']>, bytes: Buffer, at: number): number {
  const [first, second, third, fourth] = bytes.subarray(at, at + 4);
  if (!(third > 0x80 && third < 0xff && isDigit(fourth))) return NONE;
  const index = (((first - 0x81) * 10 + second - 0x30) * 126 + third - 0x81) * 10 + fourth - 0x30;
  const range = ranges.find(([start, , count]) => index >= start && index < start + count);
  return range ? range[1] + index - range[0] : NONE;
}

function newBuffers(length: number): { units: Uint16Array; unitBytes: Buffer } {
  const units = new Uint16Array(length);
  return { units, unitBytes: Buffer.from(units.buffer) };
}

/** Allocating buffers costs more than decoding one record of a fixed-width file. */
const sharedBuffers = newBuffers(2048);

/** Compiles a table into a maker of decoders. */
export function tableDecoders(table: CharsetTable): () => Decoder {
  const tree = treeOf(table);
  const { ranges } = table;
  const keepsAscii = tree.subarray(0, 0x80).every((entry, byte) => entry === byte);
  const holdsPairs = table.planes.map((_, plane) => tree[plane * NODE_SIZE + 0x41] < 0);

  /** As in Java, a bad code leaves its second byte to the next character if one may start with it. */
  function invalidLength(root: number, bytes: Buffer, at: number): number {
    const first = tree[root + bytes[at]];
    const second = tree[root + bytes[at + 1]];
    if (holdsPairs[root / NODE_SIZE]) return isShift(second) ? 1 : 2;
    return isNode(first) && second === NONE ? 2 : 1;
  }

  return () => {
    let root = 0;
    return streamDecoder((bytes, isLast) => {
      if (keepsAscii && isAscii(bytes)) return [bytes.toString('latin1'), bytes.length];
      const { length } = bytes;
      const { units, unitBytes } = length <= sharedBuffers.units.length ? sharedBuffers : newBuffers(length);
      let count = 0;
      let at = 0;
      while (at < length) {
        let end = at + 1;
        let entry = tree[root + bytes[at]];
        if (entry < 0) {
          while (isNode(entry) && end < length) entry = tree[bytes[end++] - entry];
          const isRanged = ranges && end === at + 2 && isDigit(bytes[at + 1]);
          const isCut = isNode(entry) || (entry === NONE && at + (isRanged ? 4 : 2) > length);
          if (isCut && !isLast) break;
          if (isRanged) {
            entry = rangedCodePoint(ranges, bytes, at);
            end = at + 4;
          }
          if (isNode(entry)) entry = INVALID_UNIT;
          else if (entry === NONE) {
            entry = INVALID_UNIT;
            end = at + invalidLength(root, bytes, at);
          }
        }
        if (entry < 0) root = (FIRST_SHIFT - entry) * NODE_SIZE;
        else if (entry <= 0xffff) units[count++] = entry;
        else {
          units[count++] = 0xd7c0 + (entry >> 10);
          units[count++] = 0xdc00 | (entry & 0x3ff);
        }
        at = end;
      }
      return [unitBytes.toString('utf16le', 0, 2 * count), at];
    });
  };
}
