import { charsetNamed } from './charset.js';
import { dateMask } from './date-mask.js';
import { quickDateParser, type QuickParser } from './date-parse-quick.js';
import { parseDate } from './date-parse.js';
import { Decimal } from './decimal.js';
import { retyped, type Field } from './field.js';
import { dateMaskOf, numberMaskOf } from './format.js';
import { parseAddress } from './internet-address.js';
import { longOfParsed, parseNumber, quickNumberParser } from './number-parse.js';
import { isYes, platform } from './platform.js';
import { codeAt, fitted, trim, type Trim } from './text.js';
import { isDateType, isNumericType, ValueError, type Value, type ValueType } from './value.js';

type GeneralParser = (text: string) => NonNullable<Value> | undefined;

/** Reads text as a field's type, by its mask, symbols and trimming. Empty text is null unless the type is String. */
export function parser(field: Field): (text: string) => Value {
  const { type, name } = field;
  if (type === 'String' || type === 'None' || type === 'Serializable') return (text) => trim(text, field.trim);
  if (type === 'Binary') return charsetNamed(field.encoding).encode;
  // The mask is compiled on first use, because an illegal one is an error only once a value needs it.
  let general: GeneralParser | undefined;
  let quick: QuickParser<NonNullable<Value>> | undefined;
  return (untrimmed) => {
    const text = trim(untrimmed, field.trim);
    if (text === '') return null;
    if (!general) {
      general = generalParser(field);
      quick = quickParser(field);
    }
    const value = (quick && fitsScratch(text) ? quick(scratch, 0, text.length) : undefined) ?? general(text);
    if (value !== undefined) return value;
    const mask = isDateType(type) ? dateMaskOf(field).pattern : field.mask;
    const shown = text.length > 200 ? `${text.slice(0, 200)}…` : text;
    throw new ValueError(`Field "${name}": "${shown}" is not a valid ${type}${mask && ` for the mask ${mask}`}.`, name);
  };
}

const scratch = new Uint8Array(40);

/** Copies a short ASCII text to `scratch`. */
function fitsScratch(text: string): boolean {
  if (text.length > scratch.length) return false;
  let bits = 0;
  for (let i = 0; i < text.length; i++) bits |= scratch[i] = codeAt(text, i);
  return bits < 128;
}

/** Reads the common forms of a field's text straight from bytes. It leaves all others to `parser`. */
export function quickParser(field: Field): QuickParser<NonNullable<Value>> | undefined {
  const { type } = field;
  try {
    if (isDateType(type)) return quickDateParser(dateMaskOf(field));
    if (!isNumericType(type)) return undefined;
    return quickNumberParser(type as 'Integer' | 'Number' | 'BigNumber', numberMaskOf(retyped(field, 'String')));
  } catch (error) {
    // `parser` reports an illegal mask, once a value needs it.
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

function generalParser(field: Field): GeneralParser {
  switch (field.type) {
    case 'Boolean':
      return isYes;
    case 'Internet Address':
      return parseAddress;
    case 'Date': {
      const mask = dateMaskOf(field);
      return (text) => parseDate(text, mask);
    }
    case 'Timestamp':
      return timestampParser(field);
    default:
      return numberParser(field, field.type);
  }
}

/** A Timestamp takes JDBC's form whatever its mask says. */
function timestampParser(field: Field): GeneralParser {
  const own = dateMaskOf(field);
  const jdbc = dateMask('yyyy-MM-dd HH:mm:ss.S', { lenient: true, fractional: true, zone: field.zone });
  const jdbcForm = /^\d{4}-(?:0?[1-9]|1[0-2])-(?:0?[1-9]|[12]\d|3[01]) \d+:\d+:\d+(\.\d{1,9})?$/;
  return (text) => {
    const match = jdbcForm.exec(text);
    return match ? parseDate(match[1] ? text : `${text}.0`, jdbc) : parseDate(text, own);
  };
}

function numberParser(field: Field, type: ValueType): GeneralParser {
  const mask = numberMaskOf(retyped(field, 'String'));
  return (text) => {
    const parsed = parseNumber(text, mask);
    const accepted = parsed && (field.lenientNumber || parsed.length === text.length) ? parsed : undefined;
    if (type === 'BigNumber') return Decimal.parse(accepted?.literal ?? text);
    return accepted && (type === 'Integer' ? longOfParsed(accepted) : Number(accepted.literal));
  };
}

export interface CellRules {
  /** Text that stands for null, matched without regard to case or trailing blanks. */
  nullIf?: string;
  /** Text that replaces an empty cell. */
  ifNull?: string;
  trim?: Trim;
}

/** Kettle's convertDataFromString: reads a cell of a grid or text file, with its rules for null and blanks. */
export function cellParser(field: Field, rules: CellRules = {}): (cell: string | null) => Value {
  const { nullIf = '', ifNull = '', trim: sides = 'none' } = rules;
  const parse = parser(field);
  const empty = field.type === 'String' ? '' : null;
  const missing = platform.emptyIsNull || platform.isOn('KETTLE_DO_NOT_NORMALIZE_NULL_STRING_TO_EMPTY') ? null : empty;
  const keepsBlanks = platform.isOn('KETTLE_DO_NOT_NORMALIZE_SPACES_ONLY_STRING_TO_EMPTY');
  const nullText = nullIf.toLowerCase();
  const isNullText = (text: string): boolean => text.toLowerCase() === fitted(nullText, text.length);
  const isSpace = (code: number): boolean => code === 32;
  return (cell) => {
    const text = ifNull && (!cell || isNullText(cell)) ? ifNull : cell;
    if (text === null) return missing;
    const blank = nullIf ? text.length >= nullIf.length && isNullText(text) : !keepsBlanks && !trim(text, 'left');
    return blank ? empty : parse(trim(text, sides, isSpace));
  };
}
