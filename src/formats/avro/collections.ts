// The library reads as many items as a count says, also past the end of the bytes. With a wrong schema, any number can
// be taken for that count, and reading would fill the memory. These types stop at the end.
import avro from 'avsc';

/** The library's place in the bytes. */
interface Tap {
  isValid(): boolean;
  readLong(): number;
  skipLong(): void;
  readString(): string;
}

interface Readable {
  _read(tap: Tap): unknown;
}

/** Items come in blocks, each after its count. A negative count is followed by the block's size. */
function eachItem(tap: Tap, read: () => void): void {
  for (let count = tap.readLong(); count && tap.isValid(); count = tap.readLong()) {
    if (count < 0) tap.skipLong();
    for (let left = Math.abs(count); left > 0 && tap.isValid(); left--) read();
  }
}

export class BoundedArray extends avro.types.ArrayType {
  _read(tap: Tap): unknown[] {
    const items: unknown[] = [];
    eachItem(tap, () => items.push((this.itemsType as unknown as Readable)._read(tap)));
    return items;
  }
}

export class BoundedMap extends avro.types.MapType {
  _read(tap: Tap): Record<string, unknown> {
    const { valuesType } = this as unknown as { valuesType: Readable };
    const entries: [string, unknown][] = [];
    eachItem(tap, () => entries.push([tap.readString(), valuesType._read(tap)]));
    return Object.fromEntries(entries);
  }
}
