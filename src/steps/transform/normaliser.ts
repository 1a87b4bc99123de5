import { defineStep, fieldName, list, newField, text } from '../../sdk/index.js';
import { misplacedConverter } from '../../values/convert.js';
import { field, materialized, type Field } from '../../values/field.js';
import type { Column, Layout } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { rowMaker } from '../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../values/value.js';
import { columnsExcept, rawReader } from '../shared/rows/columns.js';
import { expandRows } from '../shared/rows/put-rows.js';

interface Source {
  name: string;
  type: string;
  target: string;
}

const distinct = (names: string[]): string[] => [...new Set(names)];

const targetNames = (sources: readonly Source[]): string[] => distinct(sources.map(({ target }) => target));

/**
 * For the row of one type, the line that fills each new field. If two lines of the type name the same new field, all its
 * lines fill the new fields in the order of the list.
 */
function sourcesByTarget(sources: readonly Source[], type: string): (Source | undefined)[] {
  const own = sources.filter((each) => each.type === type);
  const names = targetNames(sources);
  if (own.length > names.length)
    throw new ValueError(`The type "${type}" has ${own.length} lines, but there are only ${names.length} new fields.`);
  return targetNames(own).length < own.length ? own : names.map((name) => own.find(({ target }) => target === name));
}

/** Each new field takes the metadata of its first source. It stays lazy only if all its sources have the same type and mask. */
function targetFields(sources: readonly Source[], input: Layout): Field[] {
  const byType = distinct(sources.map(({ type }) => type)).map((type) => sourcesByTarget(sources, type));
  return targetNames(sources).map((name, i) => {
    const [first, ...others] = [
      ...sources.filter(({ target }) => target === name),
      ...byType.flatMap((placed) => placed.at(i) ?? []),
    ].map((each) => input.find(each.name).field);
    const isAlike = others.every((other) => other.type === first.type && other.lazy?.mask === first.lazy?.mask);
    return { ...(isAlike ? first : materialized(first)), name };
  });
}

function readerFor(column: Column | undefined, target: Field): (row: Row) => Value {
  if (!column) return () => null;
  if (target.lazy) return rawReader(column);
  const read = column.reader();
  if (column.field.type === target.type) return read;
  const convert = misplacedConverter(materialized(column.field), target);
  return (row) => convert(read(row));
}

export default defineStep({
  type: 'Normaliser',
  name: 'Row normaliser',
  kind: 'transform',
  summary: 'Turns fields into rows. Each input row gives one row for each listed type.',
  differences: [
    'A value goes to the new field that its line names. Kettle goes by the order of the lines, and can put it into another field.',
    'A value whose type differs from that of its new field is converted. Kettle fails in a later step.',
  ],
  settings: {
    typeField: newField('typefield', { label: 'Type field' }),
    sources: list(
      'fields/field',
      {
        name: fieldName('name', { label: 'Fieldname', inject: 'NAME' }),
        type: text('value', {
          label: 'Type',
          about: 'The value of the type field in the row that is made for this field.',
          inject: 'VALUE',
        }),
        target: newField('norm', {
          label: 'new field',
          about: "The new field that takes this field's value.",
          inject: 'NORMALISED',
        }),
      },
      { label: 'Fields', getFields: { from: 'input', name: ['name', 'value'] } },
    ),
  },
  flow: ({ typeField, sources }) => ({
    decides: [],
    drops: namesOf(sources),
    makes: [
      { name: typeField, from: [] },
      ...targetNames(sources).map((name) => ({ name, from: namesOf(sources.filter(({ target }) => target === name)) })),
    ],
  }),
  keepsLazy: true,
  layout({ settings: { typeField, sources }, input }) {
    const length = Math.max(0, ...sources.map(({ type }) => type.length));
    const all = input.add(field(typeField, 'String', { length }), ...targetFields(sources, input));
    return all.without(...namesOf(sources));
  },
  create({ settings: { sources }, input, step }) {
    const kept = columnsExcept(input, sources).map(rawReader);
    const targets = targetFields(sources, input);
    const makers = distinct(sources.map(({ type }) => type)).map((type) => {
      const placed = sourcesByTarget(sources, type);
      const readers = targets.map((target, i) => {
        const source = placed.at(i);
        return readerFor(source && input.find(source.name), target);
      });
      return rowMaker([...kept, () => type, ...readers]);
    });
    return { batch: expandRows(step, (row) => makers.map((make) => make(row))) };
  },
});
