import { converter } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { field, type Field } from '../../values/field.js';
import { memoize } from '../../values/memoize.js';
import { formatDecimal, formatDouble } from '../../values/number-format.js';
import { numberMask } from '../../values/number-mask.js';
import { perPlatform, platform } from '../../values/platform.js';
import { compareIgnoringCase, fitted, trim } from '../../values/text.js';
import {
  isNumericType,
  valueTypes,
  type Long,
  type Value,
  type ValueOfType,
  type ValueType,
} from '../../values/value.js';
import { initCap } from '../../values/words.js';
import { Calendar } from '../jdk/calendar.js';
import { JavaDate } from '../jdk/dates.js';
import { DateFormat, parsedLiteral } from '../jdk/formats.js';
import { parseDouble, parseInteger } from '../jdk/numbers.js';
import { compareValues, raise } from '../jdk/objects.js';
import { signedBytes, substring } from '../jdk/strings.js';
import { constants, defineClass } from '../jdk/types.js';
import { datePattern, GENERAL_NUMBER, numberPattern } from '../shared/masks.js';
import { exactDouble } from '../shared/precision-loss.js';
import { forEachType, typeWithCode } from './rows.js';
import { orElse, replacedOrNull } from './utilities.js';
import { fromJava, toJava, typeFor } from './values.js';

const DATE_PATTERN = 'yyyy/MM/dd HH:mm:ss.SSS';

const converters = perPlatform(() =>
  memoize((from: ValueType) => memoize((to: ValueType) => converter(field('', from), field('', to)))),
);

/** Text that is not a valid number is read as zero, and text that is not a valid date as null. */
const textReaders: Partial<Record<ValueType, (text: string) => Value>> = {
  Number: (text) => orElse(() => parseDouble(text), 0),
  Integer: (text) => orElse(() => parseInteger(trim(text, 'left'), 64), 0),
  Date: (text) => orElse(() => new DateFormat(DATE_PATTERN).parse(text).time, null),
};

/** Kettle 2's `Value`, which represents a field in compatibility mode. Its methods change it in place. */
export class CompatibilityValue {
  constructor(
    public name: string,
    public type: ValueType,
    public value: Value,
    public length = -1,
    public precision = -1,
  ) {}

  static of({ name, type, length, precision }: Field, value: Value): CompatibilityValue {
    return new CompatibilityValue(name, type, value === '' && platform.emptyIsNull ? null : value, length, precision);
  }

  as<Type extends ValueType>(wanted: Type): ValueOfType[Type] | null;
  as(wanted: ValueType): Value {
    const { type, value } = this;
    if (value === null || type === wanted) return value;
    if (wanted === 'Number' && type === 'Integer' && typeof value === 'bigint') return exactDouble(value);
    if (wanted === 'String' && type === 'Number') return javaDoubleText(value as number);
    if (wanted === 'String' && isNumericType(type)) return (value as Long | Decimal).toString();
    if (wanted === 'Boolean' && type === 'Number') return value !== 0;
    if (wanted === 'Boolean' && type === 'BigNumber') return (value as Decimal).toLong() !== 0;
    const readText = type === 'String' ? textReaders[wanted] : undefined;
    return readText ? readText(value as string) : converters()(type)(wanted)(value);
  }

  get number(): number {
    return this.as('Number') ?? 0;
  }

  set(type: ValueType, value: Value): this {
    if (type !== this.type) this.length = this.precision = -1;
    return Object.assign(this, { type, value });
  }

  /** Reads the value as type `from`, applies `work`, and stores the result as type `to`. Null stays null. */
  change<From extends ValueType>(from: From, to: ValueType, work: (value: ValueOfType[From]) => Value): this {
    const value = this.as(from);
    return this.set(to, value === null ? null : work(value));
  }

  compare(other: CompatibilityValue): number {
    if (this.value === null) return other.value === null ? 0 : -1;
    if (other.value === null) return 1;
    if (this.type === 'String')
      return compareIgnoringCase(trim(this.value as string, 'right'), trim(other.as('String') ?? '', 'right'));
    if (this.type === 'Integer' && other.type === 'Integer') return compareValues(this.value, other.value);
    return compareValues(this.number, other.number);
  }

  equals(other: unknown): boolean {
    return other instanceof CompatibilityValue && this.compare(other) === 0;
  }

  /** Pads the value to its length. A positive number starts with a space. */
  toString(): string {
    const { type, value, length } = this;
    if (value === null || type === 'String') {
      const text = (value as string | null) ?? '';
      return length > 0 ? fitted(text, Math.min(length, 16_384)) : text;
    }
    if (type === 'Date') return datePattern(DATE_PATTERN).format(value as number);
    if (type !== 'Integer' && type !== 'Number')
      return type === 'Boolean' ? String(value === true) : (this.as('String') as string);
    const digits = this.#digitPattern();
    const mask = numberPattern(` ${digits};-${digits}`);
    return type === 'Integer'
      ? formatDecimal(new Decimal(value as Long, 0), mask)
      : formatDouble(value as number, mask);
  }

  #digitPattern(): string {
    const { type, value, length, precision } = this;
    const zeros = (count: number): string => '0'.repeat(Math.max(count, 1));
    if (type === 'Integer') return zeros(length);
    if (length < 1) return '0.0########';
    if (precision < 0) return `${zeros(length)}.00`;
    const signWidth = Number(value) < 0 ? 1 : 0;
    return `${zeros(length - precision - signWidth)}.${'0'.repeat(precision)}`;
  }
}

/** The `row` of compatibility mode. */
export class CompatibilityRow {
  constructor(readonly values: CompatibilityValue[]) {}

  indexOf(name: string): number {
    return this.values.findIndex((value) => !compareIgnoringCase(value.name, name));
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    Value: CompatibilityValue;
    Row: CompatibilityRow;
  }
}

const readers = perPlatform(() => memoize((type: ValueType) => fromJava(field('', type))));

function valueOf(object: unknown, name = ''): CompatibilityValue {
  if (object instanceof CompatibilityValue) return object;
  return new CompatibilityValue(name, typeFor(object), readers()(typeFor(object))(object));
}

const onText =
  <Rest extends unknown[]>(work: (text: string, ...rest: Rest) => string) =>
  (self: CompatibilityValue, ...rest: Rest): CompatibilityValue =>
    self.change('String', 'String', (text) => work(text, ...rest));

const onNumber =
  <Rest extends unknown[]>(work: (number: number, ...rest: Rest) => number) =>
  (self: CompatibilityValue, ...rest: Rest): CompatibilityValue =>
    self.change('Number', 'Number', (number) => work(number, ...rest));

const onDate =
  <Rest extends unknown[]>(work: (calendar: Calendar, ...rest: Rest) => Calendar) =>
  (self: CompatibilityValue, ...rest: Rest): CompatibilityValue =>
    self.change('Date', 'Date', (time) => work(new Calendar(time), ...rest).time);

type Arithmetic = [onDoubles: (a: number, b: number) => number, onDecimals: (a: Decimal, b: Decimal) => Decimal];

/** Reads both operands as `type`, which the result has too. A null counts as zero. */
function calculate(
  self: CompatibilityValue,
  other: CompatibilityValue,
  type: ValueType,
  [onDoubles, onDecimals]: Arithmetic,
): CompatibilityValue {
  if (type !== 'Integer' && type !== 'BigNumber') return self.set('Number', onDoubles(self.number, other.number));
  const decimalOf = (each: CompatibilityValue): Decimal =>
    type === 'Integer' ? new Decimal(each.as(type) ?? 0, 0) : (each.as(type) ?? Decimal.zero);
  const result = onDecimals(decimalOf(self), decimalOf(other));
  return self.set(type, type === 'Integer' ? result.toLong() : result);
}

const widerType = ({ type }: CompatibilityValue, other: CompatibilityValue): ValueType =>
  (['BigNumber', 'Number'] as const).find((wide) => type === wide || other.type === wide) ?? type;

/** An operation that gives null if either operand is null. */
const strictOperation =
  (typeOf: typeof widerType, ...arithmetic: Arithmetic) =>
  (self: CompatibilityValue, operand: unknown): CompatibilityValue => {
    const other = valueOf(operand);
    if (self.value === null || other.value === null) return self.set(self.type, null);
    return calculate(self, other, typeOf(self, other), arithmetic);
  };

const midnight = (calendar: Calendar): Calendar =>
  calendar.set('HOUR_OF_DAY', 0).set('MINUTE', 0).set('SECOND', 0).set('MILLISECOND', 0);
const maskOf = (
  pattern?: string | null,
  decimal?: string | null,
  grouping?: string | null,
  currency?: string | null,
): ReturnType<typeof numberMask> =>
  numberMask(pattern || GENERAL_NUMBER, { decimal: decimal ?? '', grouping: grouping ?? '', currency: currency ?? '' });

defineClass(
  'Value',
  'org.pentaho.di.compatibility.Value',
  { heldBy: CompatibilityValue },
  {
    'new(String=,Object=)': (name = '', object = null) => Object.assign(valueOf(object), { name }),
    'Value Clone|clone()': ({ name, type, value, length, precision }) =>
      new CompatibilityValue(name, type, value, length, precision),
    'String getName()': (self) => self.name,
    'void setName(String)': (self, name) => (self.name = name),
    'int getType()': (self) => valueTypes.indexOf(self.type),
    'String getTypeDesc()': (self) => self.type,
    'void setType(int)': (self, code) => self.set(typeWithCode(code), self.as(typeWithCode(code))),
    'int getLength()': (self) => self.length,
    'int getPrecision()': (self) => self.precision,
    'void setLength(int,int=)': (self, length, precision = self.precision) =>
      Object.assign(self, { length, precision }),
    'void setPrecision(int)': (self, precision) => (self.precision = precision),
    'boolean isNull()': (self) => self.value === null,
    'boolean isEmpty()': (self) => self.type === 'None',
    'boolean isNumeric()': (self) => isNumericType(self.type),
    'void setNull(boolean=)': (self, isNull = true) => isNull && self.set(self.type, null),
    'void setValue(Object)': (self, object) => self.set(valueOf(object).type, valueOf(object).value),
    'String getString()': (self) => self.as('String'),
    'int getStringLength()': (self) => self.as('String')?.length ?? 0,
    'double getNumber()': (self) => self.number,
    'long getInteger()': (self) => self.as('Integer') ?? 0,
    'boolean getBoolean()': (self) => self.as('Boolean') ?? false,
    'BigDecimal getBigNumber()': (self) => self.as('BigNumber'),
    'Date getDate()': (self) => toJava(self.as('Date'), 'Date') as JavaDate | null,
    'byte[] getBytes()'(self) {
      if (self.value === null) return null;
      return signedBytes(
        self.type === 'Binary' ? (self.value as Uint8Array) : Buffer.from(self.as('String') as string),
      );
    },
    'String toString(boolean)': (self, pads) => (pads ? self.toString() : (self.as('String') ?? '')),
    'int compare(Value)': (self, other) => self.compare(other),
    'boolean isEqualTo(Object)': (self, object) => self.equals(valueOf(object)),
    'Value nvl(Value)': (self, other) => (self.value === null ? self.set(other.type, other.value) : self),
    'Value upper()': onText((text) => text.toUpperCase()),
    'Value lower()': onText((text) => text.toLowerCase()),
    'Value initcap()': onText(initCap),
    'Value trim()': onText((text) => trim(text, 'both')),
    'Value ltrim()': onText((text) => trim(text, 'left')),
    'Value rtrim()': onText((text) => trim(text, 'right')),
    'Value lpad(int,String=)': onText((text, size, filler = ' ') =>
      size > 0 ? (filler.repeat(size) + text).slice(-size) : text,
    ),
    'Value rpad(int,String=)': onText((text, size, filler = ' ') =>
      size > 0 ? text.padEnd(size, filler).slice(0, size) : text,
    ),
    'Value substr(int,int=)': onText((text, from, to = -1) =>
      from < 0 ? text : substring(text, from, to < 0 ? undefined : to),
    ),
    'Value leftstr(int)': onText((text, count) => text.substring(0, count)),
    'Value rightstr(int)': onText((text, count) => text.substring(text.length - count)),
    'Value replace(String?,String?)': (self, part, other) =>
      self.change('String', 'String', (text) => replacedOrNull(text, part, other)),
    'Value length()': (self) => self.set('Integer', self.as('String')?.length ?? 0),
    'Value startsWith(String)': (self, part) => self.change('String', 'Boolean', (text) => text.startsWith(part)),
    'Value plus(Object)': (self, operand) =>
      self.type === 'String'
        ? self.set('String', `${self.as('String')}${valueOf(operand).as('String')}`)
        : calculate(self, valueOf(operand), self.type, [(a, b) => a + b, (a, b) => a.add(b)]),
    'Value minus(Object)': (self, operand) =>
      self.value === null
        ? self
        : calculate(self, valueOf(operand), self.type, [(a, b) => a - b, (a, b) => a.subtract(b)]),
    'Value multiply(Object)': strictOperation(
      widerType,
      (a, b) => a * b,
      (a, b) => a.multiply(b),
    ),
    'Value divide(Object)': strictOperation(
      ({ type }) => type,
      (a, b) => a / b,
      (a, b) => a.divideToPrecision(b, 34, 'HALF_UP'),
    ),
    'Value mod(Object)': strictOperation(
      widerType,
      (a, b) => a % b,
      (a, b) => a.remainder(b),
    ),
    'Value power(double)': onNumber(Math.pow),
    'Value round(int=)': onNumber((number, places = 0) => Math.round(number * 10 ** places) / 10 ** places),
    'Value trunc()': (self) => (self.type === 'Date' ? onDate(midnight) : onNumber(Math.floor))(self),
    'Value sysdate()': (self) => self.set('Date', platform.now()),
    'Value add_days(long)': onDate((calendar, days) => calendar.add('DATE', Number(days))),
    'Value add_months(int)': onDate((calendar, months) => calendar.add('MONTH', months)),
    'Value first_day()': onDate((calendar) => calendar.set('DATE', 1)),
    'Value last_day()': onDate((calendar) => calendar.set('DATE', calendar.maximum('DATE'))),
    'Value dat2str(String?=,String?=)': (self, pattern) =>
      self.type === 'Date' || self.value === null
        ? self.change('Date', 'String', (time) => new DateFormat(pattern ?? undefined).format(time))
        : raise('KettleValueException', 'dat2str works only on a date.'),
    'Value str2dat(String?,String?=)': (self, pattern) =>
      self.change('String', 'Date', (text) => new DateFormat(pattern ?? undefined).parse(text).time),
    'Value num2str(String?=,String?=,String?=,String?=)': (self, ...style) =>
      self.type === 'Integer'
        ? self.change('BigNumber', 'String', (number) => formatDecimal(number, maskOf(...style)))
        : self.change('Number', 'String', (number) => formatDouble(number, maskOf(...style))),
    'Value str2num(String?=,String?=,String?=,String?=)': (self, ...style) =>
      self.change('String', 'Number', (text) => Number(parsedLiteral(text, maskOf(...style)))),
    'Value num2dat()': (self) => self.set('Date', self.as('Date')),
    'Value dat2num()': (self) => self.set('Integer', self.as('Integer')),
    ...(Object.fromEntries(
      (
        ['abs', 'ceil', 'floor', 'sqrt', 'exp', 'log', 'sign', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const
      ).map((name) => [`Value ${name}()`, onNumber(Math[name].bind(Math))]),
    ) as object),
    ...forEachType((_, __, type) => ({ [`boolean is${type}()`]: (self: CompatibilityValue) => self.type === type })),
    ...constants(
      'int',
      Object.fromEntries(valueTypes.slice(0, 9).map((type, code) => [`VALUE_TYPE_${type.toUpperCase()}`, code])),
    ),
  },
);

defineClass(
  'Row',
  'org.pentaho.di.compatibility.Row',
  { heldBy: CompatibilityRow },
  {
    'int size()': (self) => self.values.length,
    'Value getValue(int)': (self, index) => self.values[index] ?? raise('IndexOutOfBoundsException', `Index ${index}`),
    'Value searchValue(String)': (self, name) => self.values[self.indexOf(name)] ?? null,
    'int searchValueIndex(String)': (self, name) => self.indexOf(name),
    'String[] getFieldNames()': (self) => self.values.map(({ name }) => name),
  },
);
