// Writes a small Access 2000 database with one table. It has only what a reader needs, and no indexes.
const PAGE_BYTES = 4096;

const fixed = (code, size, write) => ({ code, size, encode: (value) => bytesOf(size, (bytes) => write(bytes, value)) });
const types = {
  boolean: fixed(1, 0, () => undefined),
  integer: fixed(3, 2, (bytes, value) => bytes.writeInt16LE(value)),
  long: fixed(4, 4, (bytes, value) => bytes.writeInt32LE(value)),
  currency: fixed(5, 8, (bytes, tenThousandths) => bytes.writeBigInt64LE(BigInt(tenThousandths))),
  float: fixed(6, 4, (bytes, value) => bytes.writeFloatLE(value)),
  datetime: fixed(8, 8, (bytes, days) => bytes.writeDoubleLE(days)),
  guid: fixed(15, 16, (bytes, hex) => bytes.write(hex, 'hex')),
  text: { code: 10, size: 510, encode: (text) => Buffer.from(text, 'utf16le') },
};

function bytesOf(size, fill) {
  const bytes = Buffer.alloc(size);
  fill(bytes);
  return bytes;
}

const words = (...values) =>
  bytesOf(2 * values.length, (bytes) => values.forEach((value, i) => bytes.writeUInt16LE(value, 2 * i)));

function bitsOf(flags) {
  return bytesOf(Math.ceil(flags.length / 8), (bytes) =>
    flags.forEach((isSet, i) => (bytes[i >> 3] |= Number(isSet) << (i & 7))),
  );
}

/** The first page's settings are scrambled with RC4 and a fixed key. All of them are zero here. */
function headerPage() {
  const page = bytesOf(PAGE_BYTES, (bytes) => bytes.write('\0\x01\0\0Standard Jet DB\0\x01', 'latin1'));
  const state = Array.from({ length: 256 }, (_, i) => i);
  const swap = (a, b) => ([state[a], state[b]] = [state[b], state[a]]);
  for (let i = 0, j = 0; i < 256; i++) swap(i, (j = (j + state[i] + [0xc7, 0xda, 0x39, 0x6b][i % 4]) & 255));
  for (let i = 1, j = 0; i <= 128; i++) {
    swap(i, (j = (j + state[i]) & 255));
    page[0x17 + i] = state[(state[i] + state[j]) & 255];
  }
  return page;
}

function record(columns, values) {
  const encoded = (isText) =>
    columns.flatMap(({ type }, i) => {
      if ((type === 'text') !== isText) return [];
      return values[i] === null ? Buffer.alloc(isText ? 0 : types[type].size) : types[type].encode(values[i]);
    });
  const start = Buffer.concat([words(columns.length), ...encoded(false)]);
  const texts = encoded(true);
  const offsets = texts.reduce((all, { length }) => [all[0] + length, ...all], [start.length]);
  return Buffer.concat([
    start,
    ...texts,
    words(...offsets, texts.length),
    bitsOf(values.map((value) => value !== null && value !== false)),
  ]);
}

function dataPage(tablePage, records) {
  return bytesOf(PAGE_BYTES, (page) => {
    page.set([1, 1, 0, 0, tablePage]);
    page.writeUInt16LE(records.length, 12);
    let end = PAGE_BYTES;
    for (const [i, bytes] of records.entries()) {
      page.set(bytes, (end -= bytes.length));
      page.writeUInt16LE(end, 14 + 2 * i);
    }
  });
}

/** A table's definition, the map of its pages, and its rows. They start at the page `first`. */
function tablePages(first, columns, rows) {
  const ROWS_PER_PAGE = 40;
  const data = Array.from({ length: Math.ceil(rows.length / ROWS_PER_PAGE) }, (_, i) =>
    dataPage(
      first,
      rows.slice(i * ROWS_PER_PAGE, (i + 1) * ROWS_PER_PAGE).map((row) => record(columns, row)),
    ),
  );
  const map = dataPage(0, [
    Buffer.concat([Buffer.of(0, first + 2, 0, 0, 0), bitsOf([...data.map(() => true), false])]),
  ]);

  let [textCount, fixedBytes] = [0, 0];
  const definitions = columns.map(({ type }, index) =>
    bytesOf(25, (bytes) => {
      const { code, size } = types[type];
      bytes.set([code, 0, 0, 0, 0, index, 0, textCount, 0, index]);
      bytes[15] = type === 'text' ? 2 : 3;
      bytes.set(words(fixedBytes, size), 21);
      if (type === 'text') textCount++;
      else fixedBytes += size;
    }),
  );
  const names = columns.flatMap(({ name }) => [words(2 * name.length), types.text.encode(name)]);
  const definition = bytesOf(PAGE_BYTES, (page) => {
    page.set([2, 1]);
    page.writeUInt32LE(rows.length, 16);
    page.set(words(columns.length, textCount, columns.length), 41);
    page.set([0, first + 1, 0, 0, 0, first + 1], 55);
    page.set(Buffer.concat([...definitions, ...names]), 63);
  });
  return [definition, map, ...data];
}

const columnsOf = (written) => written.map((each) => each.split(':')).map(([name, type]) => ({ name, type }));

/** A column is written as 'name:type'. */
export function accessFile(table: string, columns: string[], rows: unknown[][]): Buffer {
  const TABLE_PAGE = 5;
  const catalog = tablePages(2, columnsOf(['Id:long', 'Name:text', 'Type:integer', 'Flags:long']), [
    [TABLE_PAGE, table, 1, 0],
  ]);
  return Buffer.concat([
    headerPage(),
    Buffer.alloc(PAGE_BYTES),
    ...catalog,
    ...tablePages(TABLE_PAGE, columnsOf(columns), rows),
  ]);
}
