// All that reaches into the private parts of tedious. test/database-sqlserver.test.ts fails if a release changes them.
// The driver turns decimals and money into floats, which loses digits, and it has no option against that.
import { createRequire } from 'node:module';
import { TYPES, type Connection } from 'tedious';

interface Metadata {
  type: { name: string };
  scale?: number;
}

/** The driver's reader of one cell, which its row parsers look up on each call. */
interface ValueParser {
  readValue: (bytes: Buffer, start: number, metadata: Metadata, options: object) => { value: unknown; offset: number };
}

const MONEY = 0x3c;
const DECIMAL = 0x6a;
const NUMERIC = 0x6c;

function scaled(units: bigint, scale: number): string {
  const digits = String(units < 0 ? -units : units).padStart(scale + 1, '0');
  return (units < 0 ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

/** A decimal is a sign, and then its digits as one little-endian number. */
function decimalText(cell: Buffer, scale: number): string {
  const units = BigInt(`0x${Buffer.from(cell.subarray(1)).reverse().toString('hex')}`);
  return scaled(cell[0] ? units : -units, scale);
}

function moneyText(cell: Buffer): string {
  const high = BigInt(cell.readInt32LE());
  return scaled(cell.length === 4 ? high : (high << 32n) + BigInt(cell.readUInt32LE(4)), 4);
}

function exactText(cell: Buffer, { type, scale = 0 }: Metadata): string | undefined {
  switch (type.name) {
    case 'DecimalN':
    case 'NumericN':
      return decimalText(cell.subarray(1), scale);
    case 'MoneyN':
      return moneyText(cell.subarray(1));
    case 'Money':
    case 'SmallMoney':
      return moneyText(cell);
    case 'Variant':
      if (cell[4] === MONEY) return moneyText(cell.subarray(6));
      return cell[4] === DECIMAL || cell[4] === NUMERIC ? decimalText(cell.subarray(8), cell[7]) : undefined;
    default:
      return undefined;
  }
}

const exactReaders = new WeakSet<object>();
const parser = createRequire(import.meta.url)('tedious/lib/value-parser.js') as ValueParser;
const { readValue } = parser;

parser.readValue = (bytes, start, metadata, options) => {
  const result = readValue(bytes, start, metadata, options);
  if (typeof result.value === 'number' && exactReaders.has(options))
    result.value = exactText(bytes.subarray(start, result.offset), metadata) ?? result.value;
  return result;
};

/** Has decimals and money read as text. Other connections of the process are not affected. */
export function readExactly(connection: Connection): void {
  exactReaders.add(connection.config.options);
}

/** The server reports this with each answer. Asking for @@TRANCOUNT would cost a round trip for each statement. */
export const isInTransaction = (connection: Connection): boolean => connection.inTransaction;

/** A parameter type that is sent as text or bytes, and that the server converts to the `declared` type. */
export const declaredAs = (declared: string, isBinary: boolean): typeof TYPES.NVarChar => ({
  ...(isBinary ? TYPES.VarBinary : TYPES.NVarChar),
  declaration: () => declared,
});

/** If a server has no TLS, the driver sends the login without it, even when it was told to encrypt. */
export function refusePlainLogin(connection: Connection): void {
  const sendLogin = connection.sendLogin7Packet.bind(connection);
  connection.sendLogin7Packet = () => {
    throw new Error('The connection asks for encryption, which the server does not offer.');
  };
  connection.once('secure', () => (connection.sendLogin7Packet = sendLogin));
}
