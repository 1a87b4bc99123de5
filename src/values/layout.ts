import { converter } from './convert.js';
import { field, materialized, type Field } from './field.js';
import { sameName } from './names.js';
import { SourceText } from './source-text.js';
import { rowMaker } from './unroll.js';
import { ValueError, type Row, type Value, type ValueOfType, type ValueType } from './value.js';

/** A field with its index in a layout. */
export class Column {
  constructor(
    readonly index: number,
    readonly field: Field,
  ) {}

  /** Reads the column's value from a row, converting lazy text. */
  reader(): (row: Row) => Value {
    const { index } = this;
    const { lazy } = this.field;
    if (!lazy) return (row) => row[index];
    const convert = converter(lazy, materialized(this.field));
    return (row) => (row[index] instanceof SourceText ? row[index] : convert(row[index]));
  }

  /** Reads the column as a given type, as Kettle's getString, getInteger and the like do. */
  readerAs<Type extends ValueType>(type: Type): (row: Row) => ValueOfType[Type] | null {
    const read = this.reader();
    const { type: own, trim, padded } = this.field;
    if (own === type && (own !== 'String' || (trim === 'none' && !padded)))
      return read as (row: Row) => ValueOfType[Type] | null;
    const convert = converter(materialized(this.field), field(this.field.name, type));
    return (row) => convert(read(row)) as ValueOfType[Type] | null;
  }
}

export class MissingFieldError extends ValueError {}

/** The fields of a stream, in order. Names are found in any case. */
export class Layout {
  static readonly empty = new Layout([]);

  constructor(readonly fields: readonly Field[]) {}

  get size(): number {
    return this.fields.length;
  }

  get names(): string[] {
    return this.fields.map(({ name }) => name);
  }

  get columns(): Column[] {
    return this.fields.map((each, index) => new Column(index, each));
  }

  indexOf(name: string): number {
    const wanted = name.toLowerCase();
    return this.fields.findIndex((each) => each.name.toLowerCase() === wanted);
  }

  has(name: string): boolean {
    return this.indexOf(name) >= 0;
  }

  find(name: string): Column {
    const index = this.indexOf(name);
    if (index >= 0) return new Column(index, this.fields[index]);
    const present = this.size ? `it has ${this.names.join(', ')}` : 'it has no fields';
    throw new MissingFieldError(`The field "${name}" is not in the stream: ${present}.`, name);
  }

  /** Appends fields. A name that is taken gets the first free `_n`. */
  add(...added: readonly Field[]): Layout {
    const taken = new Set(this.fields.map(({ name }) => name.toLowerCase()));
    const renamed = added.map((each) => {
      let name = each.name;
      for (let n = 1; taken.has(name.toLowerCase()); n++) name = `${each.name}_${n}`;
      taken.add(name.toLowerCase());
      return name === each.name ? each : { ...each, name };
    });
    return new Layout([...this.fields, ...renamed]);
  }

  /** Changes the named field, and keeps its position. */
  change(name: string, change: (current: Field) => Field): Layout {
    const column = this.find(name);
    return new Layout(this.fields.with(column.index, change(column.field)));
  }

  without(...names: readonly string[]): Layout {
    const dropped = new Set(names.map((name) => this.find(name).index));
    return new Layout(this.fields.filter((_, index) => !dropped.has(index)));
  }

  /** The layout once every lazy field has been converted. */
  materialized(): Layout {
    return this.fields.some(({ lazy }) => lazy) ? new Layout(this.fields.map(materialized)) : this;
  }

  /** Compiles a function of rows that cannot take lazy values. It gets converted copies of the rows that have any. */
  materializing<Result, Out = void>(
    compile: (layout: Layout) => (row: Row, out: Out) => Result,
  ): (row: Row, out: Out) => Result {
    const layout = this.materialized();
    const work = compile(layout);
    if (layout === this) return work;
    const materialize = rowMaker(this.columns.map((column) => column.reader()));
    return (row, out) => work(materialize(row), out);
  }

  /** Whether both have the same names and types, held in the same way. */
  matches(other: Layout): boolean {
    const alike = (a: Field, b: Field): boolean =>
      a.type === b.type && sameName(a.name, b.name) && a.lazy?.mask === b.lazy?.mask;
    return this.size === other.size && this.fields.every((each, index) => alike(each, other.fields[index]));
  }

  toString(): string {
    return `[${this.fields.map(({ name, type }) => `${name} ${type}`).join(', ')}]`;
  }
}

/** Makes a new row of the values at the given indexes. */
export function picker(indexes: readonly number[]): (row: Row) => Row {
  return (row) => {
    const picked: Row = new Array<Value>(indexes.length);
    for (let i = 0; i < indexes.length; i++) picked[i] = row[indexes[i]];
    return picked;
  };
}

/** A new row with one row's values and the first `count` of another's. It is several times quicker than `concat` or a spread. */
export function joined(left: Row, right: Row, count = right.length): Row {
  const row: Row = new Array<Value>(left.length + count);
  for (let i = 0; i < left.length; i++) row[i] = left[i];
  for (let i = 0; i < count; i++) row[left.length + i] = right[i];
  return row;
}

export const nullRow = (size: number): Row => new Array<Value>(size).fill(null);

/** Copies a row into a longer one that ends in nulls. Pushing onto a row would leave room for many more values. */
export function widener(size: number, longerSize: number): (row: Row) => Row {
  return rowMaker(Array.from({ length: longerSize }, (_, i) => (i < size ? (row: Row) => row[i] : () => null)));
}
