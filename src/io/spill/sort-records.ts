import type { Comparator } from '../../values/compare.js';
import { PlaceSorter } from '../../values/radix-sort.js';
import type { Row } from '../../values/value.js';
import { compareKeys, KEY_START, readerOf, seekRow } from './records.js';

/** Up to this many records are sorted by insertion. */
const INSERTION_SORT_LIMIT = 12;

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

/** The places of the records in the order of their keys. It is a stable radix sort, by one word of the key at a time. */
export function sortByKey(words: Int32Array): Int32Array {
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

/** Like `sortByKey`, for an order that keys cannot express. */
export function sortByRow(words: Int32Array, compare: Comparator<Row>): Int32Array {
  const reader = readerOf(words);
  const placed = Array.from(placesOf(words), (place) => ({ place, row: seekRow(reader, words, place).row() }));
  placed.sort((a, b) => compare(a.row, b.row));
  return Int32Array.from(placed, ({ place }) => place);
}
