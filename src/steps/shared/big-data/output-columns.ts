// What Parquet output and Avro output have in common: their lists of fields, and the file that they write.
import {
  choice,
  fieldName,
  flag,
  integer,
  required,
  text,
  type GetFields,
  type Setting,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import {
  storedConverter,
  type StoredColumn,
  type StoredKind,
  type StoredValue,
} from '../../../formats/stored-values.js';
import type { Sink } from '../../../io/streams/sink.js';
import type { Decimal } from '../../../values/decimal.js';
import { field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { ValueError, type Long, type Row, type Value, type ValueType } from '../../../values/value.js';
import { DAY, zoneNamed } from '../../../values/zone.js';
import { heldUntilEnd } from '../held-drafts.js';
import { soleWriter } from '../text/sole-writer.js';

export const columnSettings = {
  name: required(fieldName('name', { label: 'Name', inject: 'FIELD_NAME' })),
  precision: integer('precision', { label: 'Precision', default: 0, inject: 'FIELD_DECIMAL_PRECISION' }),
  scale: integer('scale', {
    label: 'Scale',
    default: 0,
    inject: 'FIELD_DECIMAL_SCALE',
    about: 'The number of decimals. A float or double is rounded to it too, unless it is 0.',
  }),
  ifNull: text('default', {
    label: 'Default value',
    inject: 'FIELD_IF_NULL',
    about: 'It is written in place of a null, if the column allows none.',
  }),
};

/** A format's types. Each has its number in the file, and then the other names that files give it. */
type TypeTable = readonly (readonly [names: string[], stored: unknown])[];

export const typeSetting = (
  types: TypeTable,
  notes: { label: string; inject: string; about: string; choiceLabels: Record<string, string> },
): Setting<string> =>
  choice(
    'type',
    types.flatMap(([names]) => names),
    { ...notes, suggestions: Object.keys(notes.choiceLabels) },
  );

export const nullableSetting = flag('nullable', { label: 'Null', inject: 'FIELD_NULLABLE' });

/** For the "Get fields" button: a column for each input field. */
export const columnsFromInput = (types: TypeTable): GetFields => ({
  from: 'input',
  name: ['path', 'name'],
  type: 'type',
  typeWords: Object.fromEntries(types.flatMap(([[code, ...names]]) => names.map((name) => [name, code]))),
  sets: { nullable: true },
});

export const outputDifferences = [
  'The file appears only when the step ends, so a failed run leaves the previous file as it was.',
  'A number that does not fit its 32 bits or its precision is an error. Kettle writes another number, or an invalid one.',
];

const valueTypes: Record<StoredKind, ValueType> = {
  boolean: 'Boolean',
  int: 'Integer',
  long: 'Integer',
  float: 'Number',
  double: 'Number',
  bytes: 'Binary',
  string: 'String',
  decimal: 'BigNumber',
  date: 'Date',
  timestamp: 'Date',
};

export type OutputColumn = StoredColumn & SettingsOf<typeof columnSettings>;

/** The most decimals that `toFixed` takes. */
const MAX_DECIMALS = 100;

/** Makes a value that is not null into what is stored. */
function storer({ name, kind, precision, scale }: OutputColumn): (value: never) => StoredValue {
  const tooLarge = (value: Long | Decimal, room: string): never => {
    throw new ValueError(`Field "${name}": ${value.toString()} does not fit in ${room}.`, name);
  };
  const rounded = (value: number): number => (scale > 0 ? Number(value.toFixed(Math.min(scale, MAX_DECIMALS))) : value);
  const zone = zoneNamed();
  switch (kind) {
    case 'int':
      return (value: Long) => (typeof value === 'number' && (value | 0) === value ? value : tooLarge(value, '32 bits'));
    case 'float':
      return (value: number) => Math.fround(rounded(Math.fround(value)));
    case 'double':
      return rounded;
    case 'date':
      return (time: number) => Math.floor(zone.toWall(time) / DAY);
    case 'decimal':
      return (value: Decimal) => {
        const fitted = value.round(precision, 'HALF_UP').withScale(scale, 'HALF_UP');
        if (fitted.precision > precision) tooLarge(value, `${precision} digits of which ${scale} are decimals`);
        return BigInt(fitted.units);
      };
    default:
      return (value: StoredValue) => value;
  }
}

/** Compiles the reading of what a column stores for a row. */
export function columnReader(column: OutputColumn, input: Layout): (row: Row) => StoredValue {
  const { name, kind, isNullable, ifNull } = column;
  const source = input.find(name);
  const type = valueTypes[kind];
  const read = source.readerAs(type);
  const store = storer(column);
  const parse = storedConverter('String', field(name, type, { mask: source.field.mask }));
  function defaultValue(): Value {
    if (!ifNull)
      throw new ValueError(`Field "${name}" is null, and its column has no default and allows no null.`, name);
    return parse ? parse(ifNull as never) : ifNull;
  }
  return (row) => {
    const value = read(row);
    return value === null && isNullable ? null : store((value ?? defaultValue()) as never);
  };
}

/** A column with the precision and scale that Kettle takes for those that are missing. */
export const withDefaults = <Column extends OutputColumn>(column: Column, precision: number): Column => ({
  ...column,
  precision: column.precision > 0 ? column.precision : precision,
  scale: Math.max(0, column.scale),
});

export function verifyColumns(columns: readonly OutputColumn[]): void {
  if (!columns.length) throw new Error('No field is listed.');
  for (const [i, { path, kind, precision, scale }] of columns.entries()) {
    if (columns.findIndex((other) => other.path === path) < i) throw new Error(`Two columns have the path "${path}".`);
    if (kind === 'decimal' && scale > precision) throw new Error(`The scale of "${path}" is above its precision.`);
  }
}

/** Opens a file that appears when the step has ended, if `commit` has been called by then. */
export async function openFile(step: Step, name: string, overwrites: boolean, createFolder: boolean): Promise<Sink> {
  const target = step.files.resolve(name);
  if (!overwrites && (await step.files.exists(target))) throw new Error(`The file ${target} exists already.`);
  const file = await step.files.openOutput(target, {
    createFolder,
    signal: step.run.undoing,
    hold: heldUntilEnd(step),
  });
  step.afterClose(() => file.discard());
  return soleWriter(file, target, step);
}
