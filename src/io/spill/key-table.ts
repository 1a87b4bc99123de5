import type { Claim } from './budget.js';
import { compareKeys, copyRecord, hashKey, readerOf, seekRow } from './records.js';
import type { RowReader } from './row-codec.js';

/** A table's memory. If it is large and shared, another thread gets it without a copy. */
export interface KeyTableData {
  /** The records. Each comes after a word that holds its number. */
  words: Int32Array;
  /** Pairs of a hash and a record's place, which is never 0. */
  slots: Int32Array;
}

const FIRST_WORDS = 64;
const LARGE_WORDS = 1 << 18;
const MAX_WORDS = 1 << 28;
/** A slot has two words, and a quarter to a half of the slots are in use. */
const SLOT_BYTES_PER_RECORD = 24;

/** Finds records by key, in memory. */
export class KeyTable implements KeyTableData {
  words: Int32Array;
  slots: Int32Array;
  size = 0;
  #used = 0;
  #reader: RowReader;

  constructor(
    private readonly isShared = false,
    data?: KeyTableData,
  ) {
    this.words = data?.words ?? new Int32Array(FIRST_WORDS);
    this.slots = data?.slots ?? new Int32Array(FIRST_WORDS);
    this.#reader = readerOf(this.words);
  }

  /** The place of the record with the same key as the given one, or 0. */
  find(record: Int32Array, at: number): number {
    return this.slots[this.#slotOf(record, at, hashKey(record, at)) + 1];
  }

  /** Like `find`, for records that follow each other. Its short loops let the waits for memory overlap. */
  findAll(records: Int32Array, count: number): Int32Array {
    const { slots, words } = this;
    const mask = slots.length - 2;
    const places = new Int32Array(count);
    for (let i = 0, at = 0; i < count; i++, at += records[at]) places[i] = hashKey(records, at);
    for (let i = 0; i < count; i++) {
      let slot = places[i] & mask;
      while (slots[slot] !== places[i] && slots[slot + 1]) slot = (slot + 2) & mask;
      places[i] = slots[slot + 1];
    }
    for (let i = 0, at = 0; i < count; i++, at += records[at])
      if (places[i] && compareKeys(records, at, words, places[i])) places[i] = this.find(records, at);
    return places;
  }

  /** Records are numbered from 0 as they are added. */
  numberAt(place: number): number {
    return this.words[place - 1];
  }

  readerAt(place: number): RowReader {
    return seekRow(this.#reader, this.words, place);
  }

  /** Loads records into the processor's cache together. It returns their bits so that the compiler keeps the reads. */
  prefetch(places: Int32Array): number {
    let bits = 0;
    for (let i = 0; i < places.length; i++) bits |= this.words[places[i]];
    return bits;
  }

  /** The records' places, by number. */
  places(): Int32Array {
    const places = new Int32Array(this.size);
    for (let i = 0, place = 1; i < this.size; i++, place += this.words[place] + 1) places[i] = place;
    return places;
  }

  /** Adds a record, which hides any earlier one with its key. Gives its place, or 0 if the budget has no room. */
  add(record: Int32Array, at: number, claim: Claim, extraBytes = 0): number {
    const place = this.#used + 1;
    const end = place + record[at];
    if (end > MAX_WORDS || !claim.take(4 * (end - this.#used) + SLOT_BYTES_PER_RECORD + extraBytes)) return 0;
    if (end > this.words.length) this.#growWords(end, claim.limit);
    if (4 * this.size >= this.slots.length) this.#growSlots();
    this.words[place - 1] = this.size++;
    copyRecord(record, at, this.words, place);
    this.#used = end;
    const hash = hashKey(record, at);
    const slot = this.#slotOf(record, at, hash);
    this.slots[slot] = hash;
    this.slots[slot + 1] = place;
    return place;
  }

  clear(): void {
    this.size = 0;
    this.#used = 0;
    if (this.words.length > LARGE_WORDS) this.#setWords(new Int32Array(FIRST_WORDS));
    if (this.slots.length > FIRST_WORDS) this.slots = new Int32Array(FIRST_WORDS);
    else this.slots.fill(0);
  }

  #slotOf(record: Int32Array, at: number, hash: number): number {
    const { slots, words } = this;
    const mask = slots.length - 2;
    let slot = hash & mask;
    while (slots[slot + 1] && (slots[slot] !== hash || compareKeys(record, at, words, slots[slot + 1])))
      slot = (slot + 2) & mask;
    return slot;
  }

  /** A large table gets room for the whole budget, so it is not copied again. Memory costs nothing until it is written. */
  #growWords(needed: number, limitBytes: number): void {
    const words = this.#allocate(needed < LARGE_WORDS ? 2 * needed : Math.min(Math.ceil(limitBytes / 4), MAX_WORDS));
    words.set(this.words.subarray(0, this.#used));
    this.#setWords(words);
  }

  #setWords(words: Int32Array): void {
    this.words = words;
    this.#reader = readerOf(words);
  }

  #growSlots(): void {
    const old = this.slots;
    const slots = this.#allocate(2 * old.length);
    this.slots = slots;
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (!old[from + 1]) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1]) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
  }

  #allocate(words: number): Int32Array {
    return this.isShared && words > LARGE_WORDS
      ? new Int32Array(new SharedArrayBuffer(4 * words))
      : new Int32Array(words);
  }
}
