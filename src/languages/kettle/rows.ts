import { converter, isNull } from '../../values/convert.js';
import { field, materialized, type Field } from '../../values/field.js';
import { Layout, nullRow } from '../../values/layout.js';
import { memoize } from '../../values/memoize.js';
import {
  isDateType,
  isNumericType,
  valueTypeNamed,
  valueTypes,
  type Row,
  type Value,
  type ValueType,
} from '../../values/value.js';
import { List } from '../jdk/collections.js';
import { Box, raise, rethrowAs } from '../jdk/objects.js';
import { constants, defineClass } from '../jdk/types.js';
import { heldTypeOf, fromJava, toJava } from './values.js';

/** Whether an object has the class of a type, and would come back unchanged from being read as that type. */
function isFinalObjectOf(type: ValueType, object: unknown): boolean {
  if (type === 'Integer') return object instanceof Box && object.kind === 'Long';
  return type === 'Number' && typeof object === 'number';
}

export class ValueMeta {
  #field!: Field;
  #read!: (object: unknown) => Value;
  #converter!: (type: ValueType) => (value: Value) => Value;

  constructor(described: Field) {
    this.change(described);
  }

  get field(): Field {
    return this.#field;
  }

  change(changes: Partial<Field>): void {
    const changed = (this.#field = { ...this.#field, ...changes });
    this.#read = fromJava(changed);
    this.#converter = memoize((type: ValueType) => converter(changed, field(changed.name, type)));
  }

  valueOf(object: unknown): Value {
    return this.#read(object);
  }

  /** Kettle's getString, getInteger and the like. */
  as(type: ValueType, object: unknown): unknown {
    if (type === this.#field.type && isFinalObjectOf(type, object)) return object;
    return toJava(
      rethrowAs('KettleValueException', () => this.#converter(type)(this.#read(object))),
      type,
    );
  }

  toString(): string {
    return `${this.field.name} ${this.field.type}`;
  }
}

const MOST_KEPT_NULLS = 500;
const nullsBySize: unknown[][] = [];

/** Copying a list is several times quicker than filling one. */
function nulls(size: number): unknown[] {
  if (size > MOST_KEPT_NULLS) return nullRow(size);
  return (nullsBySize[size] ??= [...nullRow(size)]).slice();
}

export class RowMeta {
  readonly values: ValueMeta[];

  constructor(fields: readonly Field[] = []) {
    this.values = fields.map((each) => new ValueMeta(materialized(each)));
  }

  get fields(): Field[] {
    return this.values.map((value) => value.field);
  }

  indexOf(name: string | null): number {
    const exact = this.values.findIndex((value) => value.field.name === name);
    return exact >= 0 || name === null ? exact : new Layout(this.fields).indexOf(name);
  }

  at(index: number): ValueMeta {
    return this.values[index] ?? raise('KettleValueException', `The row has no field number ${index}.`);
  }

  /** Reads a field by index or name. Returns `fallback` if no field has the name. */
  read(type: ValueType, row: unknown[], which: number | string, fallback: unknown = null): unknown {
    const index = typeof which === 'string' ? this.indexOf(which) : which;
    return index < 0 && typeof which === 'string' ? fallback : this.at(index).as(type, row[index]);
  }

  toJava(row: Row, size = this.values.length): unknown[] {
    const { values } = this;
    const objects = nulls(size);
    for (let i = 0, count = Math.min(size, values.length); i < count; i++)
      if (row[i] !== null) objects[i] = toJava(row[i], heldTypeOf(values[i].field));
    return objects;
  }

  fromJava(objects: unknown[]): Row {
    const { values } = this;
    const row = nulls(values.length) as Row;
    for (let i = 0; i < row.length; i++) if (objects[i] !== null) row[i] = values[i].valueOf(objects[i]);
    return row;
  }

  textOf(row: unknown[]): string {
    return this.values.map((value, i) => `[${value.as('String', row[i]) as string}]`).join(', ');
  }

  toString(): string {
    return this.values.map((value) => `[${value.toString()}]`).join(', ');
  }
}

/** Kettle's RowMetaAndData. */
export class RowMetaAndData {
  constructor(
    readonly meta = new RowMeta(),
    readonly data: unknown[] = [],
  ) {}

  add(described: Field, object: unknown): void {
    this.data[this.meta.values.push(new ValueMeta(described)) - 1] = object;
  }

  /** Like `RowMeta.read`, but a null value returns the fallback, and an unknown name is an error. */
  read(type: ValueType, which: number | string, fallback: unknown = null): unknown {
    if (typeof which === 'string' && this.meta.indexOf(which) < 0)
      raise('KettleValueException', `Unknown column '${which}'`);
    return this.meta.read(type, this.data, which) ?? fallback;
  }

  toString(): string {
    return this.meta.textOf(this.data);
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    ValueMeta: ValueMeta;
    RowMeta: RowMeta;
    RowMetaAndData: RowMetaAndData;
  }
}

/** Kettle's getter for each type: its result class, its name, and the Kettle type. */
const getters = [
  ['String', 'getString', 'String'],
  ['Long', 'getInteger', 'Integer'],
  ['Double', 'getNumber', 'Number'],
  ['BigDecimal', 'getBigNumber', 'BigNumber'],
  ['Date', 'getDate', 'Date'],
  ['Boolean', 'getBoolean', 'Boolean'],
  ['byte[]', 'getBinary', 'Binary'],
] as const;

export const forEachType = (declare: (result: string, name: string, type: ValueType) => object): object =>
  Object.assign({}, ...getters.map(([result, name, type]) => declare(result, name, type))) as object;

export const typeWithCode = (code: number): ValueType => valueTypes[code] ?? 'None';

const ROW = 'org.pentaho.di.core.row';
const createValueMeta = (name: string, code = 0, length = -1, precision = -1): ValueMeta =>
  new ValueMeta(field(name, typeWithCode(code), { length, precision }));

defineClass(
  'ValueMeta',
  [`${ROW}.ValueMetaInterface`, `${ROW}.ValueMeta`, `${ROW}.value.ValueMetaBase`],
  { heldBy: ValueMeta },
  {
    'new(String,int=,int=,int=)': createValueMeta,
    'String getName()': ({ field }) => field.name,
    'int getType()': ({ field }) => valueTypes.indexOf(field.type),
    'String getTypeDesc()': ({ field }) => field.type,
    'int getLength()': ({ field }) => field.length,
    'int getPrecision()': ({ field }) => field.precision,
    'String getConversionMask()': ({ field }) => field.mask || null,
    'String getComments()': ({ field }) => field.comments || null,
    'String getDecimalSymbol()': ({ field }) => field.decimal || null,
    'String getGroupingSymbol()': ({ field }) => field.grouping || null,
    'boolean isNumeric()': ({ field }) => isNumericType(field.type),
    'boolean isDate()': ({ field }) => isDateType(field.type),
    'boolean isNull(Object)': (self, object) => isNull(self.valueOf(object)),
    'void setName(String)': (self, name) => self.change({ name }),
    'void setLength(int,int=)': (self, length, precision = self.field.precision) => self.change({ length, precision }),
    'void setPrecision(int)': (self, precision) => self.change({ precision }),
    'void setConversionMask(String?)': (self, mask) => self.change({ mask: mask ?? '' }),
    'Object convertToNormalStorageType|cloneValueData(Object)': (_, object) => object,
    'Object convertData(ValueMeta,Object)': (self, source, object) => source.as(self.field.type, object),
    'ValueMeta clone()': (self) => new ValueMeta(self.field),
    ...forEachType((result, name, type) => ({
      [`${result} ${name}(Object)`]: (self: ValueMeta, object: unknown) => self.as(type, object),
      [`boolean is${type}()`]: (self: ValueMeta) => self.field.type === type,
    })),
    ...constants(
      'int',
      Object.fromEntries(
        valueTypes.map((type, code) => [`TYPE_${type.replace('Internet Address', 'inet').toUpperCase()}`, code]),
      ),
    ),
  },
);

for (const type of ['String', 'Integer', 'Number', 'BigNumber', 'Date', 'Timestamp', 'Boolean', 'Binary'] as const) {
  defineClass(
    `ValueMeta${type}` as 'ValueMeta',
    `${ROW}.value.ValueMeta${type}`,
    { parents: ['ValueMeta'] },
    {
      'new(String,int=,int=)': (name, length, precision) =>
        createValueMeta(name, valueTypes.indexOf(type), length, precision),
    },
  );
}

defineClass(
  'ValueMetaFactory',
  `${ROW}.value.ValueMetaFactory`,
  {},
  {
    'static ValueMeta createValueMeta(String,int,int=,int=)': createValueMeta,
    'static int getIdForValueMeta(String)': (name) => valueTypes.indexOf(valueTypeNamed(name)),
    'static String getValueMetaName(int)': typeWithCode,
  },
);

defineClass(
  'RowMeta',
  [`${ROW}.RowMetaInterface`, `${ROW}.RowMeta`],
  { heldBy: RowMeta },
  {
    'new()': () => new RowMeta(),
    'int size()': (self) => self.values.length,
    'boolean isEmpty()': (self) => self.values.length === 0,
    'int indexOfValue(String?)': (self, name) => self.indexOf(name),
    'ValueMeta getValueMeta(int)': (self, index) => self.values[index] ?? null,
    'ValueMeta searchValueMeta(String?)': (self, name) => self.values[self.indexOf(name)] ?? null,
    'List getValueMetaList()': (self) => new List([...self.values]),
    'String[] getFieldNames()': (self) => self.fields.map(({ name }) => name),
    'void addValueMeta(ValueMeta)': (self, value) => self.values.push(value),
    'void addRowMeta(RowMeta)': (self, other) => self.values.push(...other.values),
    'RowMeta clone()': (self) => new RowMeta(self.fields),
    'Object[] cloneRow(Object[])': (_, row) => [...row],
    'boolean isNull(Object[],int)': (self, row, index) => isNull(self.at(index).valueOf(row[index])),
    'String getString(Object[])': (self, row) => self.textOf(row),
    ...forEachType((result, name, type) => {
      const read = (self: RowMeta, row: unknown[], which: number | string, fallback?: unknown): unknown =>
        self.read(type, row, which, fallback);
      return { [`${result} ${name}(Object[],int)`]: read, [`${result} ${name}(Object[],String,${result}?)`]: read };
    }),
  },
);

/** The getters of RowMetaAndData that take a default value return primitives. */
const primitiveResults: Record<string, string> = { Long: 'long', Double: 'double', Boolean: 'boolean' };

defineClass(
  'RowMetaAndData',
  'org.pentaho.di.core.RowMetaAndData',
  { heldBy: RowMetaAndData },
  {
    'new()': () => new RowMetaAndData(),
    'new(RowMeta,Object...)': (meta, data) => new RowMetaAndData(meta, data),
    'int size()': (self) => self.meta.values.length,
    'RowMeta getRowMeta()': (self) => self.meta,
    'Object[] getData()': (self) => self.data,
    'ValueMeta getValueMeta(int)': (self, index) => self.meta.at(index),
    'Long getInteger(String)': (self, name) => self.read('Integer', name) as Box | null,
    'Long getInteger(int)': (self, index) => self.read('Integer', index) as Box | null,
    'void addValue(ValueMeta,Object)': (self, value, object) => self.add(value.field, object),
    'void addValue(String,int,Object)': (self, name, code, object) => self.add(field(name, typeWithCode(code)), object),
    'RowMetaAndData clone()': (self) => new RowMetaAndData(new RowMeta(self.meta.fields), [...self.data]),
    ...forEachType((boxed, name, type) => {
      const result = primitiveResults[boxed] ?? boxed;
      function read(self: RowMetaAndData, which: number | string, fallback: unknown): unknown {
        const object = self.read(type, which);
        if (object === null) return fallback;
        return type === 'Integer' ? (object as Box).value : object;
      }
      return { [`${result} ${name}(String,${result}?)`]: read, [`${result} ${name}(int,${result}?)`]: read };
    }),
  },
);

/** Kettle allocates ten spare elements in every row, and users' code relies on that. */
export const SPARE_ELEMENTS = 10;

export function resizedCopy(row: readonly unknown[] | null, size: number): unknown[] {
  const copy = nulls(size + SPARE_ELEMENTS);
  for (let i = 0, kept = Math.min(row?.length ?? 0, size); row && i < kept; i++) if (row[i] !== null) copy[i] = row[i];
  return copy;
}

const resized = (row: unknown[] | null, size: number): unknown[] =>
  row && row.length >= size ? row : resizedCopy(row, size);

defineClass(
  'RowDataUtil',
  `${ROW}.RowDataUtil`,
  {},
  {
    'static Object[] allocateRowData(int)': (size) => resizedCopy(null, size),
    'static Object[] createResizedCopy(Object[]?,int)': resizedCopy,
    'static Object[] resizeArray(Object[]?,int)': resized,
    'static Object[] addValueData(Object[],int,Object)': (row, index, object) =>
      Object.assign(resized(row, index + 1), { [index]: object }),
    'static Object[] addRowData(Object[],int,Object[])': (row, size, more) =>
      resizedCopy([...row.slice(0, size), ...more], size + more.length),
    'static Object[] removeItem(Object[],int)': (row, index) => row.toSpliced(index, 1),
  },
);
