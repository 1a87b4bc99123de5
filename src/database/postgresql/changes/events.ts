import { ChangesLost, type Key } from '../../change-log.js';

/**
 * Makes a reader of the pgoutput plug-in's messages (version 1), which calls `found` with one table's changed keys.
 * `began` gets the id of each transaction and the position of its commit, in the order of the commits.
 */
export function keyReader(
  tableId: number,
  keyColumns: readonly string[],
  found: (key: Key) => void,
  began: (id: number, commit: string) => void,
): (message: Buffer) => void {
  let bytes: Buffer;
  let at = 0;
  /** For each column in the log, its index in the key, or -1. */
  let places: number[] = [];

  const letter = (): string => String.fromCharCode(bytes[at++]);
  const short = (): number => bytes.readUInt16BE((at += 2) - 2);
  const word = (): number => bytes.readUInt32BE((at += 4) - 4);
  const name = (): string => bytes.toString('utf8', at, (at = bytes.indexOf(0, at) + 1) - 1);

  function readRelation(): void {
    name();
    name();
    at++;
    places = Array.from({ length: short() }, () => {
      at++;
      const place = keyColumns.indexOf(name());
      at += 8;
      return place;
    });
  }

  /** An update has the old row first if its key changed. A long value that did not change is in the old row alone. */
  function readRows(): void {
    let key: (string | undefined)[] = keyColumns.map(() => undefined);
    while (at < bytes.length) {
      at++;
      key = key.slice();
      for (let column = 0, count = short(); column < count; column++) {
        if (letter() !== 't') continue;
        const length = word();
        if (places[column] >= 0) key[places[column]] = bytes.toString('utf8', at, at + length);
        at += length;
      }
      if (key.includes(undefined)) throw new ChangesLost('A change was logged without its primary key.');
      found(key as Key);
    }
  }

  function readTruncate(): void {
    const count = word();
    at++;
    if (Array.from({ length: count }, word).includes(tableId))
      throw new ChangesLost('The table was truncated, and the log does not say which rows it had.');
  }

  function readBegin(): void {
    const commit = `${word().toString(16)}/${word().toString(16)}`.toUpperCase();
    at += 8;
    began(word(), commit);
  }

  return (message) => {
    bytes = message;
    at = 0;
    const kind = letter();
    if (kind === 'B') readBegin();
    else if (kind === 'T') readTruncate();
    else if (kind === 'R' && word() === tableId) readRelation();
    else if ('IUD'.includes(kind) && word() === tableId) readRows();
  };
}
