import { asBuffer, ByteWriter } from '../../values/byte-writer.js';
import { isNull } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText, POWERS_OF_TEN } from '../../values/digits.js';
import type { Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { platform } from '../../values/platform.js';
import type { Long, Timestamp, Value } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import { writeTime, type TimeStyle } from './time-text.js';

/** The JDBC setter that Kettle uses for a value. The server picks the type of one that is `untyped`. */
export type ParameterType = 'text' | 'integer' | 'double' | 'decimal' | 'boolean' | 'time' | 'binary' | 'untyped';

/** A value to send to the server, as text. A boolean is 1 or 0, and bytes are hexadecimal. */
export interface Parameter {
  type: ParameterType;
  text: string | null;
  /** The value in PostgreSQL's binary format, which is then sent in place of the text. */
  bytes?: Buffer;
}

export const textParameter = (text: string | null): Parameter => ({ type: 'text', text });

/** How a field's values are sent. */
export interface Binding {
  type: ParameterType;
  /** Writes a parameter's text for a value that is not null. Only `text` and `untyped` ever need escaping. */
  write: (value: NonNullable<Value>, out: ByteWriter) => void;
  text: (value: NonNullable<Value>) => string;
  bind(value: Value): Parameter;
  /** How it writes a time. */
  timeStyle?: TimeStyle | undefined;
}

interface BindingRules {
  hasBooleans: boolean;
  sendsOffsets: boolean;
  usesFieldZones?: boolean;
}

const MINUS = 45;
const POINT = 46;
const scratch = new ByteWriter(256);

export function bindingOf(field: Field, rules: BindingRules): Binding {
  const { type, write, text, timeStyle } = encoderOf(field, rules) as Pick<Binding, 'type'> & Partial<Binding>;
  function viaBytes(value: NonNullable<Value>): string {
    write?.(value, scratch);
    return scratch.takeText();
  }
  const toText = text ?? viaBytes;
  return {
    type,
    timeStyle,
    text: toText,
    write: write ?? ((value, out) => out.text(toText(value))),
    bind: (value) => ({ type, text: value === null || isNull(value) ? null : toText(value) }),
  };
}

/** For MySQL's YEAR, which is read as 1 January but does not accept a date. The server still refuses any other day. */
export function asYears({ type, text: fullText }: Binding): Binding {
  const text: Binding['text'] = (value) => fullText(value).replace(/-01-01( 00:00:00)?$/, '');
  return {
    type,
    text,
    write: (value, out) => out.text(text(value)),
    bind: (value) => ({ type, text: value === null ? null : text(value) }),
  };
}

type Encoder = {
  type: ParameterType;
  write?(value: never, out: ByteWriter): void;
  text?(value: never): string | null;
  timeStyle?: TimeStyle;
};

function encoderOf(field: Field, { hasBooleans, sendsOffsets, usesFieldZones }: BindingRules): Encoder {
  switch (field.type) {
    case 'Integer':
      return { type: 'integer', write: writeLong, text: String };
    case 'Number':
      return {
        type: 'double',
        text: (value: number) => javaDoubleText(rounded(value, field.precision)),
        write: (value: number, out) => writeDouble(rounded(value, field.precision), out),
      };
    case 'BigNumber':
      return { type: 'decimal', write: writeDecimal };
    case 'Boolean':
      if (hasBooleans) return { type: 'boolean', text: (value: boolean) => (value ? '1' : '0') };
      return { type: 'text', text: (value: boolean) => (value ? 'Y' : 'N') };
    case 'Date':
    case 'Timestamp': {
      const isDate = field.type === 'Date';
      const hasOwnZone =
        isDate && (sendsOffsets || usesFieldZones) && !platform.isOn('KETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE');
      const zone = zoneNamed(hasOwnZone ? field.zone : '');
      const style = { zone, hasClock: !isDate || field.precision !== 1, hasOffset: sendsOffsets };
      return { type: 'time', timeStyle: style, write: (value: Timestamp, out) => writeTime(value, style, out) };
    }
    case 'Binary':
      return { type: 'binary', text: (value: Uint8Array) => asBuffer(value).toString('hex') };
    case 'Internet Address':
      return { type: 'untyped', text: String };
    default:
      return {
        type: 'text',
        text:
          field.type === 'String' && field.trim === 'none' && !field.padded
            ? (value: string) => value
            : formatter(field),
      };
  }
}

/** Kettle rounds a Number to its field's precision before it sends it. */
export function rounded(value: number, places: number): number {
  if (places < 0 || !Number.isFinite(value)) return value;
  if (Math.round(value * POWERS_OF_TEN[places]) / POWERS_OF_TEN[places] === value) return value;
  return Decimal.ofDouble(value).withScale(places, 'HALF_EVEN').toNumber();
}

function writeLong(value: Long, out: ByteWriter): void {
  if (typeof value === 'bigint') return out.text(String(value));
  if (value < 0) out.byte(MINUS);
  out.digits(Math.abs(value), 1);
}

/** Writes the same as `javaDoubleText`. Most amounts have one or two decimals, which need no search for their digits. */
function writeDouble(value: number, out: ByteWriter): void {
  const cents = Math.round(Math.abs(value) * 100);
  if (!cents || cents >= 1e9 || cents / 100 !== Math.abs(value)) return out.text(javaDoubleText(value));
  if (cents % 10) writeScaled(value < 0, cents, 2, out);
  else writeScaled(value < 0, cents / 10, 1, out);
}

function writeDecimal(value: Decimal, out: ByteWriter): void {
  const { units, scale } = value;
  if (typeof units === 'bigint' || scale < 1 || scale > 15) return out.text(value.toString());
  writeScaled(units < 0, Math.abs(units), scale, out);
}

function writeScaled(isNegative: boolean, units: number, scale: number, out: ByteWriter): void {
  if (isNegative) out.byte(MINUS);
  const whole = Math.floor(units / POWERS_OF_TEN[scale]);
  out.digits(whole, 1);
  out.byte(POINT);
  out.digits(units - whole * POWERS_OF_TEN[scale], scale);
}
