import type { Key } from '../../values/compare.js';
import { isNull } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import type { Row, Value } from '../../values/value.js';
import { isIntegerColumn } from '../encoding/columns.js';
import { inTurnOn } from './lookup-queries.js';
import type { Table } from './table.js';
import { ownNumberTest, isEquality, operandsOf, type ColumnFacts, type Operand, type Condition } from './terms.js';

/**
 * Two rows that may match the same row of a table have the same identity. It is null for a row that shares no match,
 * and undefined if it cannot be known, such as for a key that its column would round.
 */
export type Identity = Key | undefined;

export type Identifier = (rows: readonly Row[]) => Promise<Identity[]>;

type Normalizer = (value: NonNullable<Value>) => Identity;

const NULL_KEY = '\0null';

function numberNormalizer({ binding }: Operand, column: ColumnFacts): Normalizer {
  // A server compares a double or a text with a number as doubles.
  const maxDigits = binding.type === 'integer' || binding.type === 'decimal' ? Infinity : 15;
  return (value) => {
    if (binding.type === 'integer' && column.scale >= 0) return value as Key;
    const number = Decimal.parse(binding.text(value))?.stripZeros(0);
    const isKept =
      number &&
      number.precision <= maxDigits &&
      (number.scale <= column.scale || (column.size < 0 && !isIntegerColumn(column)));
    return isKept ? number.toString() : undefined;
  };
}

function timeNormalizer({ binding }: Operand, column: ColumnFacts): Normalizer {
  return (value) => {
    const [, day, clock = '00:00:00', fraction = ''] =
      /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?(?:\.(\d*?)0*(?!\d))?/.exec(binding.text(value)) ?? [];
    const isKept = column.type === 'date' ? clock === '00:00:00' && !fraction : fraction.length <= column.scale;
    return day && isKept ? `${day} ${clock}.${fraction}` : undefined;
  };
}

/** Each server accepts other forms too, so the identity of those is not known. */
const normalUuid = (text: string): Identity =>
  /^[\da-f]{8}(-?[\da-f]{4}){4}[\da-f]{8}$/i.test(text) ? text.replaceAll('-', '').toLowerCase() : undefined;

/** Makes a function that gives equal values the same form. It does not take collations into account. */
function normalizerOf(operand: Operand, column: ColumnFacts): Normalizer | undefined {
  const { binding } = operand;
  const isText = binding.type === 'text' || binding.type === 'untyped';
  if (binding.type === 'boolean')
    return column.type === 'boolean' || isIntegerColumn(column) ? (value) => value as Key : undefined;
  if (binding.type === 'time')
    return column.type === 'date' || column.type === 'timestamp' ? timeNormalizer(operand, column) : undefined;
  if (binding.type === 'binary') return column.type === 'binary' && column.size < 0 ? binding.text : undefined;
  if (isIntegerColumn(column) || column.type === 'decimal') return numberNormalizer(operand, column);
  if (isText && column.typeName === 'uuid') return (value) => normalUuid(binding.text(value));
  if (!isText || !hasTexts(column)) return undefined;
  return (value) => {
    const text = binding.text(value);
    return column.size >= 0 && text.length > column.size ? undefined : text.replace(/ +$/, '');
  };
}

const hasTexts = ({ type, typeName }: ColumnFacts): boolean => type === 'text' || typeName === 'citext';

/**
 * Makes a function that finds which rows of a batch affect each other, from the conditions for equality. There is none
 * unless rows keep the keys by which they are found: `inserted` must write each key to its column, and `updated` must
 * write no other value there.
 */
export async function identifier(
  table: Table,
  conditions: readonly Condition[],
  { inserted, updated = [] }: { inserted?: readonly Operand[]; updated?: readonly Operand[] },
): Promise<Identifier | undefined> {
  const { batch } = table;
  const equalities = conditions.filter(isEquality);
  const keys = operandsOf(equalities);
  const keepsKey = (key: Operand): boolean =>
    !key.facts?.isDerived &&
    (inserted?.some((value) => value.facts === key.facts) ?? true) &&
    [...(inserted ?? []), ...updated].every((value) => value.facts !== key.facts || value.index === key.index);
  const normalizers = keys.map((key) => key.facts && keepsKey(key) && normalizerOf(key, key.facts));
  if (!batch || !keys.length || !normalizers.every((normalize) => !!normalize)) return undefined;
  if (!(await table.keepsOtherRows())) return undefined;

  async function identifyPart(rows: readonly Row[], part: number): Promise<Identity[]> {
    const { index, facts: column } = keys[part];
    const normalize = normalizers[part] as Normalizer;
    const ofNull = equalities[part].operator === '=' ? null : NULL_KEY;
    const identities = rows.map((row) => (isNull(row[index]) ? ofNull : normalize(row[index] as NonNullable<Value>)));
    if (inserted && column?.isCounter) {
      // A counter column may store its next number in place of null or 0.
      const hasOwnNumber = ownNumberTest([keys[part]]);
      for (let at = 0; at < rows.length; at++) if (!hasOwnNumber(rows[at])) identities[at] = undefined;
    }
    if (!column || !hasTexts(column) || column.comparesExactly) return identities;
    const texts = [...new Set(identities)].filter(
      (each): each is string => typeof each === 'string' && each !== NULL_KEY,
    );
    // The batch before may still be using the connection.
    const runInTurn = inTurnOn(table.database.share());
    const groups = texts.length > 1 ? await runInTurn(async () => batch?.equalTexts(column, texts)) : [];
    const firsts = new Map<Identity, string>(
      groups?.flatMap((group) => group.map((at) => [texts[at], texts[group[0]]] as const)),
    );
    return identities.map((each) => firsts.get(each) ?? each);
  }

  return async (rows) => {
    let identities = await identifyPart(rows, 0);
    for (let part = 1; part < keys.length; part++) {
      identities = (await identifyPart(rows, part)).map((next, i) => {
        const first = identities[i];
        if (first === null || next === null) return null;
        return first === undefined || next === undefined ? undefined : `${first}\t${next}`;
      });
    }
    return identities;
  };
}
