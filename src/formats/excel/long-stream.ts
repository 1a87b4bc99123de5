// The library writes a compound file only from streams that are in memory. So it is given a stand-in for a long stream, and
// the stream's own sectors are added after the file. The places and marks here are those of Microsoft's [MS-CFB].

const SECTOR_BYTES = 512;
const ENTRIES_PER_SECTOR = SECTOR_BYTES / 4;
const DIRECTORY_ENTRY_BYTES = 128;
/** The header lists this many sectors of the allocation table. Further ones are listed in sectors of their own. */
const LISTED_IN_HEADER = 109;

/** A shorter stream is kept among the small ones, in another way. */
export const LEAST_LONG_STREAM_BYTES = 4096;

/** What the allocation table has for a sector, if not the number of the next. */
const enum Mark {
  Free = -1,
  EndOfChain = -2,
  Table = -3,
  List = -4,
}

const enum HeaderAt {
  TableCount = 44,
  FirstDirectory = 48,
  FirstList = 68,
  ListCount = 72,
  Tables = 76,
}

const enum EntryAt {
  Start = 116,
  Size = 120,
}

const offsetOf = (sector: number): number => (sector + 1) * SECTOR_BYTES;
const entriesAt = (file: Buffer, at: number, count: number): number[] =>
  Array.from({ length: count }, (_, i) => file.readInt32LE(at + 4 * i));

function allocationTableOf(file: Buffer): number[] {
  const sectors = entriesAt(file, HeaderAt.Tables, LISTED_IN_HEADER);
  for (let list = file.readInt32LE(HeaderAt.FirstList); list >= 0; list = sectors.pop() as number)
    sectors.push(...entriesAt(file, offsetOf(list), ENTRIES_PER_SECTOR));
  const used = sectors.slice(0, file.readInt32LE(HeaderAt.TableCount));
  return used.flatMap((sector) => entriesAt(file, offsetOf(sector), ENTRIES_PER_SECTOR));
}

function chainOf(table: number[], first: number): number[] {
  const sectors: number[] = [];
  for (let sector = first; sector >= 0; sector = table[sector]) sectors.push(sector);
  return sectors;
}

/** The offset of the directory's entry for the stream that holds `standIn`. */
function entryOf(file: Buffer, table: number[], standIn: Buffer): number {
  for (const sector of chainOf(table, file.readInt32LE(HeaderAt.FirstDirectory))) {
    for (let at = offsetOf(sector); at < offsetOf(sector + 1); at += DIRECTORY_ENTRY_BYTES) {
      const start = offsetOf(file.readInt32LE(at + EntryAt.Start));
      const hasSameSize = file.readInt32LE(at + EntryAt.Size) === standIn.length;
      if (hasSameSize && standIn.equals(file.subarray(start, start + standIn.length))) return at;
    }
  }
  throw new Error('The compound file lacks the stream that was added to it.');
}

function bytesOf(entries: number[], count: number): Buffer {
  const bytes = Buffer.alloc(4 * count, 0xff);
  entries.forEach((entry, i) => bytes.writeInt32LE(entry, 4 * i));
  return bytes;
}

/**
 * Changes a compound file so that a stream of `length` bytes takes the place of the one that holds `standIn`. That stream
 * must follow the file's bytes, and the bytes that this returns must follow the stream.
 */
export function makeRoomForStream(file: Buffer, standIn: Buffer, length: number): Buffer {
  const first = file.length / SECTOR_BYTES - 1;
  const old = allocationTableOf(file);
  const entry = entryOf(file, old, standIn);
  for (const sector of chainOf(old, file.readInt32LE(entry + EntryAt.Start))) old[sector] = Mark.Free;
  file.writeInt32LE(first, entry + EntryAt.Start);
  file.writeUInt32LE(length, entry + EntryAt.Size);

  // The new table and its list also need entries in it.
  const end = first + Math.ceil(length / SECTOR_BYTES);
  let tableCount = Math.ceil(end / ENTRIES_PER_SECTOR);
  const listCount = (): number => Math.ceil(Math.max(0, tableCount - LISTED_IN_HEADER) / (ENTRIES_PER_SECTOR - 1));
  while (end + tableCount + listCount() > tableCount * ENTRIES_PER_SECTOR) tableCount++;
  const firstList = end + tableCount;

  const table = Array.from({ length: firstList + listCount() }, (_, sector): number => {
    if (sector < first) return old[sector] >= +Mark.EndOfChain ? old[sector] : Mark.Free;
    if (sector < end) return sector + 1 < end ? sector + 1 : Mark.EndOfChain;
    return sector < firstList ? Mark.Table : Mark.List;
  });
  const tableSectors = Array.from({ length: tableCount }, (_, i) => end + i);
  bytesOf(tableSectors.splice(0, LISTED_IN_HEADER), LISTED_IN_HEADER).copy(file, HeaderAt.Tables);
  file.writeInt32LE(tableCount, HeaderAt.TableCount);
  file.writeInt32LE(listCount() ? firstList : Mark.EndOfChain, HeaderAt.FirstList);
  file.writeInt32LE(listCount(), HeaderAt.ListCount);
  const lists = Array.from({ length: listCount() }, (_, i) => {
    const list = bytesOf(tableSectors.splice(0, ENTRIES_PER_SECTOR - 1), ENTRIES_PER_SECTOR);
    list.writeInt32LE(tableSectors.length ? firstList + i + 1 : Mark.EndOfChain, SECTOR_BYTES - 4);
    return list;
  });

  const padding = Buffer.alloc((end - first) * SECTOR_BYTES - length);
  return Buffer.concat([padding, bytesOf(table, tableCount * ENTRIES_PER_SECTOR), ...lists]);
}
