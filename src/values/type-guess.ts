import { field, type Field } from './field.js';
import { localeNamed } from './locale.js';
import { parser } from './parse.js';
import { trim, type Trim } from './text.js';
import { ValueError, type ValueType } from './value.js';

/** In Kettle's order, which decides between equally good ones. */
const dateMasks = [
  ...['yyyy/MM/dd HH:mm:ss.SSS', 'yyyy/MM/dd HH:mm:ss', 'yyyyMMddHHmmss', 'yyyy/MM/dd', 'yyyy-MM-dd'],
  ...['yyyy-MM-dd HH:mm:ss', 'yyyyMMdd', 'MM/dd/yyyy', 'MM/dd/yyyy HH:mm:ss', 'MM-dd-yyyy', 'MM/dd/yy', 'MM-dd-yy'],
  ...['dd/MM/yyyy', 'dd-MM-yyyy', 'yyyy-MM-dd HH:mm:ss.SSS'],
];
const numberMasks = ['#,###,###.#', '#.#', '#.0', '#.00', '#.000', '#.0000', '#.00000', '#.000000', ' #.0#'];
const MONEY_MASK = '$#,##0.00;($#,##0.00)';
const DIGITS = 15;

interface Candidate {
  field: Field;
  /** Whether a text is a value, is null, or cannot be of this field. */
  classify(text: string): 'value' | 'null' | 'unfit';
  hasValues?: boolean;
}

function decimalsIn(text: string): number {
  const point = text.lastIndexOf(localeNamed().decimal);
  return point < 0 ? 0 : text.slice(point + 1).search(/[^\d#]|$/);
}

/** A field with the locale's symbols, as Kettle's new ones have. */
function localField(name: string, type: ValueType, details: Partial<Field> = {}): Field {
  const { decimal, grouping } = localeNamed();
  return field(name, type, { decimal, grouping, ...details });
}

function parsingCandidate(field: Field, hasShape: (text: string) => boolean): Candidate {
  const parse = parser(field);
  return {
    field,
    classify(text) {
      try {
        if (!hasShape(text)) return 'unfit';
        return parse(text) === null ? 'null' : 'value';
      } catch (error) {
        if (error instanceof ValueError) return 'unfit';
        throw error;
      }
    },
  };
}

function dateCandidate(mask: string, trim: Trim): Candidate {
  const isDelimited = /\W/.test(mask);
  const digits = (part: string): string => `\\d{${isDelimited && /[MdH]/.test(part) ? '1,2' : part.length}}`;
  const shape = new RegExp(`^${mask.replace('.', '[.]').replace(/(\w)\1*/g, digits)}$`);
  return parsingCandidate(localField('date', 'Date', { mask, trim }), (text) => shape.test(text));
}

const isNumberLike = (text: string): boolean => !/.[+-]/s.test(text) && !(/\..*\./s.test(text) && /,.*,/s.test(text));

function numberCandidates(trim: Trim): Candidate[] {
  const number = (name: string, mask: string, [decimal, grouping]: string, currency = ''): Candidate => {
    const details = { mask, trim, decimal, grouping, currency, length: DIGITS, precision: decimalsIn(mask) };
    return parsingCandidate(field(name, 'Number', details), isNumberLike);
  };
  const bothWays = (mask: string): Candidate[] => [number('number-us', mask, '.,'), number('number-eu', mask, ',.')];
  return [
    ...numberMasks.flatMap(bothWays),
    number('number-currency', MONEY_MASK, '.,', '$'),
    ...bothWays(MONEY_MASK.replaceAll('$', '')),
  ];
}

function integerCandidates(): Candidate[] {
  const integer = (name: string, mask: string, length: number): Candidate =>
    parsingCandidate(localField(name, 'Integer', { mask, length, precision: 0 }), (text) => !/[.,]|.[+-]/s.test(text));
  const padded = Array.from({ length: DIGITS }, (_, i) => '0'.repeat(i + 1)).map((zeros) =>
    integer(`integer-zero-padded-${zeros.length}`, ` ${zeros};-${zeros}`, zeros.length),
  );
  return [integer('integer', '#', DIGITS), integer('integer', ' #', DIGITS), ...padded];
}

const booleanCandidate = (trims: boolean): Candidate => ({
  field: localField('boolean', 'Boolean'),
  classify(text) {
    if (!text) return 'null';
    return /^(y|n|true|false)$/i.test(trims ? trim(text, 'both') : text) ? 'value' : 'unfit';
  },
});

/** Finds a type and mask that all of a column's texts fit, by the rules of Kettle's "Get fields". */
export class TypeGuess {
  count = 0;
  longest = 0;
  #decimals = 0;
  #candidates: Candidate[];

  constructor(trims: boolean) {
    this.#candidates = (trims ? (['none', 'both'] as const) : (['none'] as const)).flatMap((trim) => [
      ...dateMasks.map((mask) => dateCandidate(mask, trim)),
      ...numberCandidates(trim),
      ...integerCandidates(),
      booleanCandidate(trims),
    ]);
  }

  add(text: string | null): void {
    this.count++;
    if (text === null) return;
    this.longest = Math.max(this.longest, text.length);
    this.#decimals = Math.max(this.#decimals, decimalsIn(text));
    this.#candidates = this.#candidates.filter((candidate) => {
      const verdict = candidate.classify(text);
      candidate.hasValues ||= verdict === 'value';
      return verdict !== 'unfit';
    });
  }

  /** The date with the longest mask that fits, or else the type with the shortest. */
  best(): Field {
    let left = this.#candidates;
    const has = (type: ValueType): boolean => left.some((each) => each.hasValues && each.field.type === type);
    const drop = (type: ValueType): void => {
      left = left.filter((each) => each.field.type !== type);
    };
    if (has('Integer') && has('Number')) drop(this.#decimals ? 'Integer' : 'Number');
    if (has('Integer') && has('Date')) drop('Integer');
    const direction = has('Date') ? -1 : 1;
    const best = left.map((each) => each.field).sort((a, b) => direction * (a.mask.length - b.mask.length))[0];
    if (!best) return localField('adviced', 'String', { length: this.longest });
    if (best.type !== 'Number' || best.currency) return best;
    return { ...best, precision: this.#decimals, length: this.#decimals ? this.longest : best.length };
  }
}
