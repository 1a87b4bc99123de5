import type { Comparator } from '../../values/compare.js';
import { PlaceSorter } from '../../values/radix-sort.js';
import type { Row } from '../../values/value.js';
import { compareKeys, KEY_START, readerOf, seekRow, wordsOf } from './records.js';
import { RowReader } from './row-codec.js';

/** Up to this many records are sorted by insertion. */
const INSERTION_SORT_LIMIT = 4;

export interface RecordOrder {
  compare: (a: Int32Array, aAt: number, b: Int32Array, bAt: number) => number;
  /** Gives the places of the records, in order. Equal ones keep theirs. */
  sort: (words: Int32Array) => Int32Array;
  /** Keeps only the first of equal records. */
  unique: boolean;
}

function placesOf(words: Int32Array): Int32Array {
  let count = 0;
  for (let at = 0; at < words.length; at += words[at]) count++;
  const places = new Int32Array(count);
  for (let i = 1; i < count; i++) places[i] = places[i - 1] + words[places[i - 1]];
  return places;
}

function insertionSort(words: Int32Array, places: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const place = places[i];
    let to = i;
    for (; to > start && compareKeys(words, places[to - 1], words, place) > 0; to--) places[to] = places[to - 1];
    places[to] = place;
  }
}

/** A radix sort, by one word of the key at a time. */
function sortByKey(words: Int32Array): Int32Array {
  const places = placesOf(words);
  const numbers = new Int32Array(places.length);
  const sorter = new PlaceSorter(places, numbers);
  const ranges = places.length ? [{ start: 0, end: places.length, depth: 0 }] : [];
  for (let range = ranges.pop(); range; range = ranges.pop()) {
    const { start, end, depth } = range;
    if (depth === words[places[start] + 1]) continue;
    for (let i = start; i < end; i++) numbers[i] = words[places[i] + KEY_START + depth];
    sorter.sort(start, end);
    for (let from = start, to = start; from < end; from = to) {
      while (to < end && numbers[to] === numbers[from]) to++;
      if (to - from > INSERTION_SORT_LIMIT) ranges.push({ start: from, end: to, depth: depth + 1 });
      else insertionSort(words, places, from, to);
    }
  }
  return places;
}

export const byKey = (unique: boolean): RecordOrder => ({ compare: compareKeys, sort: sortByKey, unique });

/** For an order that keys cannot express. */
export function byRow(compare: Comparator<Row>, unique: boolean): RecordOrder {
  const rowAt = (words: Int32Array, at: number): Row => seekRow(readerOf(words), words, at).row();
  function sort(words: Int32Array): Int32Array {
    const reader = readerOf(words);
    const placed = Array.from(placesOf(words), (place) => ({ place, row: seekRow(reader, words, place).row() }));
    placed.sort((a, b) => compare(a.row, b.row));
    return Int32Array.from(placed, ({ place }) => place);
  }
  return { compare: (a, aAt, b, bAt) => compare(rowAt(a, aAt), rowAt(b, bAt)), sort, unique };
}

/** The places of the records that an order keeps, in that order. */
export function sortedPlaces(words: Int32Array, { sort, compare, unique }: RecordOrder): Int32Array {
  const places = sort(words);
  return unique ? places.filter((place, i) => !i || compare(words, places[i - 1], words, place) !== 0) : places;
}

/** The rows of some whole records, sorted. */
export function rowsInOrder(bytes: Uint8Array, order: RecordOrder): Row[] {
  const words = wordsOf(bytes);
  const places = sortedPlaces(words, order);
  const reader = new RowReader(bytes, { slicesText: true });
  const rows: Row[] = [];
  for (let i = 0; i < places.length; i++) rows[i] = seekRow(reader, words, places[i]).row();
  return rows;
}
