import type { Found } from '../../../database/batch/lookup.js';
import type { Slot } from '../../../database/batch/terms.js';
import { keyOf as keyWriterOf } from '../../../io/spill/records.js';
import { RowMap } from '../../../io/spill/row-map.js';
import type { Step } from '../../../sdk/index.js';
import { keyMaker, type Key } from '../../../values/compare.js';
import { Column } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { storageOf } from '../rows/storage.js';

/** Makes a Map key of some of a row's values. They match exactly, whatever the database's collation. */
export function keyOf(slots: readonly Slot[]): (row: Row) => Key {
  const parts = slots.map(({ index, field }) => {
    const make = keyMaker(field);
    return (row: Row) => make(row[index]);
  });
  if (parts.length === 1) return parts[0];
  return (row) => {
    let whole = '';
    for (const part of parts) {
      const key = part(row);
      whole += typeof key === 'string' ? `${key.length}:${key},` : `${key},`;
    }
    return whole;
  };
}

/**
 * The results of earlier lookups. When there are more than `size`, the oldest is dropped. With 0, there is no limit.
 */
export class KeyCache<Entry> {
  readonly #entries = new Map<Key, Entry>();
  /** This iterator is kept, since a new one would first have to skip all deleted entries. */
  readonly #oldest = this.#entries.keys();
  readonly #keyOf: (row: Row) => Key;

  constructor(
    slots: readonly Slot[],
    private readonly size: number,
  ) {
    this.#keyOf = keyOf(slots);
  }

  get(row: Row): Entry | undefined {
    return this.#entries.get(this.#keyOf(row));
  }

  isSameKey(row: Row, other: Row): boolean {
    return this.#keyOf(row) === this.#keyOf(other);
  }

  set(row: Row, entry: Entry): void {
    this.#entries.set(this.#keyOf(row), entry);
    if (this.size > 0 && this.#entries.size > this.size) this.#entries.delete(this.#oldest.next().value as Key);
  }
}

export interface MatchCache extends Pick<KeyCache<Found>, 'get' | 'set'> {
  getAll?: (rows: readonly Row[]) => (Found | undefined)[];
}

/** Keeps the first `width` values of every match as bytes, within the memory budget. */
export function unlimitedCache(slots: readonly Slot[], width: number, step: Step): MatchCache {
  const matches = new RowMap(storageOf(step), keyWriterOf(slots.map(({ index, field }) => new Column(index, field))));
  const asFound = (match: Row | undefined): Found | undefined => (match?.length === 0 ? null : match);
  return {
    get: (row) => asFound(matches.get(row)),
    getAll: (rows) => matches.getAll(rows).map(asFound),
    set: (row, match) => matches.set(row, match?.slice(0, width || 1) ?? []),
  };
}
