const counts = new Int32Array(256);
/** Up to this many numbers are sorted by insertion. */
const INSERTION_SORT_LIMIT = 40;

/** Sorts row indexes (`places`) by a 32-bit number for each, a byte at a time. That is several times quicker than a native sort. */
export class PlaceSorter {
  readonly #spareNumbers: Int32Array;
  readonly #sparePlaces: Int32Array;

  constructor(
    readonly places: Int32Array,
    readonly numbers: Int32Array,
  ) {
    this.#spareNumbers = new Int32Array(places.length);
    this.#sparePlaces = new Int32Array(places.length);
  }

  /** Sorts a range of both arrays. Equal numbers keep their order. */
  sort(start: number, end: number): void {
    const { numbers, places } = this;
    if (end - start <= INSERTION_SORT_LIMIT) return insertionSort(numbers, places, start, end);
    let differing = 0;
    let isInOrder = true;
    for (let i = start + 1; i < end; i++) {
      differing |= numbers[i] ^ numbers[start];
      if (numbers[i] < numbers[i - 1]) isInOrder = false;
    }
    let isInSpare = false;
    for (let shift = 0; shift < 32 && !isInOrder; shift += 8) {
      if (!((differing >>> shift) & 255)) continue;
      if (isInSpare) distribute(this.#spareNumbers, this.#sparePlaces, numbers, places, start, end, shift);
      else distribute(numbers, places, this.#spareNumbers, this.#sparePlaces, start, end, shift);
      isInSpare = !isInSpare;
    }
    if (!isInSpare) return;
    for (let i = start; i < end; i++) {
      numbers[i] = this.#spareNumbers[i];
      places[i] = this.#sparePlaces[i];
    }
  }
}

function insertionSort(numbers: Int32Array, places: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const number = numbers[i];
    const place = places[i];
    let to = i;
    for (; to > start && numbers[to - 1] > number; to--) {
      numbers[to] = numbers[to - 1];
      places[to] = places[to - 1];
    }
    numbers[to] = number;
    places[to] = place;
  }
}

/** One byte of a number. The sign is flipped, so that negative numbers come first. */
const byteOf = (number: number, shift: number): number => ((number ^ (1 << 31)) >>> shift) & 255;

function countBytes(numbers: Int32Array, start: number, end: number, shift: number): void {
  counts.fill(0);
  for (let i = start; i < end; i++) counts[byteOf(numbers[i], shift)]++;
}

/** Copies a range in the order of one byte of its numbers. */
function distribute(
  numbers: Int32Array,
  places: Int32Array,
  toNumbers: Int32Array,
  toPlaces: Int32Array,
  start: number,
  end: number,
  shift: number,
): void {
  countBytes(numbers, start, end, shift);
  for (let byte = 0, at = start; byte < 256; byte++) {
    const count = counts[byte];
    counts[byte] = at;
    at += count;
  }
  for (let i = start; i < end; i++) {
    const to = counts[byteOf(numbers[i], shift)]++;
    toNumbers[to] = numbers[i];
    toPlaces[to] = places[i];
  }
}

/** Sorts some numbers in place, and gives the index that each had before. */
export function placesInOrder(numbers: Int32Array): Int32Array {
  const places = new Int32Array(numbers.length);
  for (let i = 0; i < places.length; i++) places[i] = i;
  new PlaceSorter(places, numbers).sort(0, places.length);
  return places;
}
