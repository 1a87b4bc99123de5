import type { Row } from '../../values/value.js';
import { Storage, type Claim } from './budget.js';
import { DiskTable } from './disk-table.js';
import { KeyTable, type KeyTableData } from './key-table.js';
import { RecordWriter, type KeyWriter } from './records.js';
import type { RowReader } from './row-codec.js';

/** A map from keys to rows, or a set of keys. What does not fit in the memory budget goes to disk. */
export class RowMap {
  readonly #record = new RecordWriter(256);
  readonly #claim: Claim;
  #disk: DiskTable | undefined;

  /** Keys are given as rows, and `writeKey` writes the key columns of such a row. */
  constructor(
    storage: Storage,
    private readonly writeKey: KeyWriter,
    private readonly memory = new KeyTable(),
  ) {
    this.#claim = storage.claim();
  }

  /** A map that reads the `shared` data of another one, on any thread. */
  static reading(data: KeyTableData, writeKey: KeyWriter): RowMap {
    return new RowMap(new Storage(), writeKey, new KeyTable(true, data));
  }

  /** Its contents as plain data, or undefined if some are on disk. */
  get shared(): KeyTableData | undefined {
    return this.#disk ? undefined : { words: this.memory.words, slots: this.memory.slots };
  }

  set(key: Row, row: Row): void {
    this.#store(this.#record.only(this.writeKey, key, row));
  }

  /** Adds a key without a row, and tells whether it is new. */
  add(key: Row): boolean {
    const record = this.#record.only(this.writeKey, key);
    if (this.#find(record)) return false;
    this.#store(record);
    return true;
  }

  get(key: Row, writeKey = this.writeKey): Row | undefined {
    return this.#find(this.#record.only(writeKey, key))?.row();
  }

  /** For a large map, this is several times as fast as `get` for each key. */
  getAll(keys: readonly Row[]): (Row | undefined)[] {
    if (this.#disk) return keys.map((key) => this.get(key));
    const { memory } = this;
    const records = this.#record;
    records.length = 0;
    for (const key of keys) records.record(this.writeKey, key);
    const places = memory.findAll(records.words, keys.length);
    return keys.map((_, i) => (places[i] ? memory.readerAt(places[i]).row() : undefined));
  }

  clear(): void {
    this.memory.clear();
    this.#disk = undefined;
    this.#claim.release();
  }

  #store(record: Int32Array): void {
    if (!this.#disk && this.memory.add(record, 0, this.#claim)) return;
    this.#disk ??= new DiskTable(this.#claim.file);
    this.#disk.add(record);
  }

  #find(record: Int32Array): RowReader | undefined {
    const later = this.#disk?.find(record);
    if (later) return later;
    const place = this.memory.find(record, 0);
    return place ? this.memory.readerAt(place) : undefined;
  }
}
