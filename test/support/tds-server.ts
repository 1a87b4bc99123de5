import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

const [BATCH, CALL, LOGIN, PRELOGIN] = [1, 3, 16, 18];
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const name = (text) => Buffer.concat([Buffer.of(text.length), Buffer.from(text, 'utf16le')]);
const done = (count) => Buffer.concat([hex('fd 1000 0000'), Buffer.of(count), Buffer.alloc(7)]);

/** A result of one row. Each column is its name, and its type and its cell in hexadecimal. */
export function tdsRow(columns) {
  const described = columns.flatMap(([title, type]) => [hex('00000000 0100'), hex(type), name(title)]);
  const cells = columns.map(([, , cell]) => hex(cell));
  return Buffer.concat([Buffer.of(0x81, columns.length, 0), ...described, Buffer.of(0xd1), ...cells, done(1)]);
}

/** Speaks just enough of SQL Server's protocol to log the real driver in. It answers each SELECT with `result`. */
export async function tdsServer(result = done(0)) {
  const requests = [];
  function answer(type, body) {
    if (type === PRELOGIN) return hex('00 000b 0006 01 0011 0001 ff 100000000000 02');
    if (type === LOGIN) return Buffer.concat([hex('ad 0a00 01 74000004 00 10000000'), done(0)]);
    if (type === BATCH || type === CALL) requests.push(body);
    return body.includes(Buffer.from('SELECT', 'utf16le')) ? result : done(1);
  }
  const server = createServer((socket) => {
    let held = Buffer.alloc(0);
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk) => {
      held = Buffer.concat([held, chunk]);
      while (held.length >= 8 && held.length >= held.readUInt16BE(2)) {
        const reply = answer(held[0], held.subarray(8, held.readUInt16BE(2)));
        held = held.subarray(held.readUInt16BE(2));
        const header = hex('04 01 0000 0000 01 00');
        header.writeUInt16BE(reply.length + 8, 2);
        socket.write(Buffer.concat([header, reply]));
      }
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return {
    url: `jdbc:sqlserver://127.0.0.1:${server.address().port};databaseName=test;user=u;password={p;w}`,
    /** Whether a request held this text. */
    got: (text) => requests.some((body) => body.includes(Buffer.from(text, 'utf16le'))),
  };
}
