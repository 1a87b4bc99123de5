// Speaks just enough of SQL Server's protocol, TDS, for the real driver to log in and send its requests.
import { createServer } from 'node:net';
import { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { certificate, listen } from './network-servers.js';

const [BATCH, CALL, REPLY, LOGIN, PRELOGIN] = [1, 3, 4, 16, 18];
const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const wide = (text) => Buffer.from(text, 'utf16le');
const name = (text) => Buffer.concat([Buffer.of(text.length), wide(text)]);
const short = (number) => Buffer.of(number & 255, number >> 8);
const done = (count) => Buffer.concat([hex('fd 1000 0000'), Buffer.of(count), Buffer.alloc(7)]);

/** A result of one row. Each column is its name, and its type and its cell in hexadecimal. Without cells, it is empty. */
export function tdsRow(columns) {
  const described = columns.flatMap(([title, type]) => [hex('00000000 0100'), hex(type), name(title)]);
  const row = columns[0][2] ? [Buffer.of(0xd1), ...columns.map(([, , cell]) => hex(cell))] : [];
  return Buffer.concat([Buffer.of(0x81, columns.length, 0), ...described, ...row, done(1)]);
}

/** A result of one row of nvarchar columns. */
export const tdsTexts = (...texts) =>
  tdsRow(
    texts.map((text) => [
      'c',
      'e7 401f 0904d00034',
      short(2 * text.length).toString('hex') + wide(text).toString('hex'),
    ]),
  );

export function tdsError(number, message) {
  const body = Buffer.concat([
    short(number),
    hex('0000 01 0e'),
    short(message.length),
    wide(message),
    hex('00 00 01000000'),
  ]);
  return Buffer.concat([Buffer.of(0xaa), short(body.length), body, hex('fd 0200 0000'), Buffer.alloc(8)]);
}

function packet(type, body) {
  const header = Buffer.of(type, 1, 0, 0, 0, 0, 1, 0);
  header.writeUInt16BE(body.length + 8, 2);
  return Buffer.concat([header, body]);
}

/** Makes a function that takes a stream's bytes, and calls `take` with each whole message. */
function messageReader(take) {
  let held = Buffer.alloc(0);
  const parts = [];
  return (chunk) => {
    held = Buffer.concat([held, chunk]);
    while (held.length >= 8 && held.length >= held.readUInt16BE(2)) {
      const [type, status] = held;
      parts.push(held.subarray(8, held.readUInt16BE(2)));
      held = held.subarray(held.readUInt16BE(2));
      if (status & 1) take(type, Buffer.concat(parts.splice(0)));
    }
  };
}

/** The values of a call of sp_executesql, all of which the dialect sends as text or bytes. */
function valuesOf(body) {
  const values = [];
  for (let at = body.readUInt32LE() + 6; at < body.length;) {
    at += 2 * body[at] + 2;
    const isText = body[at] === 0xe7;
    const isLong = body.readUInt16LE(at + 1) === 0xffff;
    at += isText ? 8 : 3;
    const isNull = isLong ? body.readBigInt64LE(at) === -1n : body.readInt16LE(at) === -1;
    const parts = [];
    at += isLong ? 8 : 2;
    if (!isNull && !isLong) parts.push(body.subarray(at, (at += body.readUInt16LE(at - 2))));
    while (!isNull && isLong && parts.at(-1)?.length !== 0)
      parts.push(body.subarray((at += 4), (at += body.readUInt32LE(at - 4))));
    values.push(isNull ? null : Buffer.concat(parts).toString(isText ? 'utf16le' : 'hex'));
  }
  return values;
}

function requestOf(type, body) {
  if (type === BATCH) return { sql: body.toString('utf16le', body.readUInt32LE()), declared: '', values: [] };
  const [sql, declared, ...values] = valuesOf(body);
  return { sql, declared, values };
}

/** The handshake of TLS travels in messages of the prelogin. What follows it does not. */
function startTls(socket, keys, onSecure) {
  let isShaking = true;
  const inner = new Duplex({
    read: () => undefined,
    write: (chunk, _, next) => socket.write(isShaking ? packet(PRELOGIN, chunk) : chunk, next),
  });
  const unwrap = messageReader((_, body) => inner.push(body));
  const TLS_DATA = 23;
  socket.removeAllListeners('data').on('data', (chunk) => {
    isShaking &&= chunk[0] !== TLS_DATA;
    if (isShaking) unwrap(chunk);
    else inner.push(chunk);
  });
  onSecure(new TLSSocket(inner, { isServer: true, ...keys }).on('error', () => socket.destroy()));
}

/**
 * `answer` gives the reply to a request, if that is more than a count of 1. With `encrypts`, the server forces
 * encryption, and otherwise it has none.
 */
export async function tdsServer(answer = () => undefined, { encrypts = false } = {}) {
  const seen = { requests: [], logins: [] };
  const keys = encrypts && certificate().tls;
  function serve(stream) {
    const take = (type, body) => {
      const reply = (bytes) => stream.write(packet(REPLY, bytes));
      if (type === PRELOGIN) reply(hex(`00 000b 0006 01 0011 0001 ff 100000000000 0${encrypts ? 3 : 2}`));
      if (type === PRELOGIN && encrypts) startTls(stream, keys, serve);
      if (type === LOGIN) seen.logins.push({ body, isEncrypted: !!stream.encrypted });
      if (type === LOGIN) reply(Buffer.concat([hex('ad 0a00 01 74000004 00 10000000'), done(0)]));
      if (type !== BATCH && type !== CALL) return;
      seen.requests.push(requestOf(type, body));
      reply(answer(seen.requests.at(-1)) ?? done(1));
    };
    stream.on('error', () => stream.destroy()).on('data', messageReader(take));
  }
  const { port } = await listen(createServer({ noDelay: true }, serve));
  const login = 'databaseName=test;user=u;password={p;w}';
  return {
    ...seen,
    port,
    url: `jdbc:sqlserver://127.0.0.1:${port};${login}`,
    jtdsUrl: `jdbc:jtds:sqlserver://127.0.0.1:${port};${login}`,
  };
}
