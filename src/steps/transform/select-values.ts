import type { Variables } from '../../project/variables.js';
import { choice, defineStep, flag, integer, list, text, valueType, type SettingsOf } from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, materialized, retyped, type Field } from '../../values/field.js';
import { valueWriter } from '../../values/format.js';
import { Column, Layout, picker } from '../../values/layout.js';
import { namesOf, sameName } from '../../values/names.js';
import { isYes } from '../../values/platform.js';
import { inTurn } from '../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../values/value.js';
import { localeForm } from '../shared/field-settings.js';
import { inputNames } from '../shared/get-fields.js';
import { selectionFlow } from '../shared/select-values/flow.js';

/** The length or precision with which Kettle leaves the field's own as it is. */
const UNCHANGED = -2;

const changeSettings = {
  name: text('name', {
    label: 'Fieldname',
    about: 'The name that the field has after it has been selected and renamed.',
    inject: 'META_NAME',
    names: 'field',
  }),
  rename: text('rename', { label: 'Rename to', inject: 'META_RENAME', names: 'new field' }),
  type: valueType('type', { label: 'Type', inject: 'META_TYPE' }),
  length: integer('length', { label: 'Length', default: UNCHANGED, inject: 'META_LENGTH' }),
  precision: integer('precision', { label: 'Precision', default: UNCHANGED, inject: 'META_PRECISION' }),
  storage: choice('storage_type', ['', 'normal'], {
    label: 'Binary to Normal',
    about: 'With `normal`, a field that was read with lazy conversion is converted here.',
    otherwise: '',
    inject: 'META_STORAGE_TYPE',
    choiceLabels: { '': 'No', normal: 'Yes' },
  }),
  mask: text('conversion_mask', { label: 'Format', holds: 'mask', inject: 'META_CONVERSION_MASK' }),
  lenientDate: flag('date_format_lenient', {
    spelling: ['true', 'false'],
    label: 'Date Format Lenient',
    about: 'Accepts a date such as 31 February, and moves it into the next month.',
    inject: 'META_DATE_FORMAT_LENIENT',
  }),
  locale: text('date_format_locale', { label: 'Date Locale', expects: localeForm, inject: 'META_DATE_FORMAT_LOCALE' }),
  zone: text('date_format_timezone', {
    label: 'Date Time Zone',
    holds: 'time zone',
    inject: 'META_DATE_FORMAT_TIMEZONE',
  }),
  lenientNumber: flag('lenient_string_to_number', {
    spelling: ['true', 'false'],
    label: 'Lenient number conversion',
    about: 'Reads the number at the start of a text, and ignores the rest.',
    inject: 'META_LENIENT_STRING_TO_NUMBER',
  }),
  encoding: text('encoding', { label: 'Encoding', inject: 'META_ENCODING', holds: 'encoding' }),
  decimal: text('decimal_symbol', { label: 'Decimal', inject: 'META_DECIMAL' }),
  grouping: text('grouping_symbol', { label: 'Grouping', inject: 'META_GROUPING' }),
  currency: text('currency_symbol', { label: 'Currency', inject: 'META_CURRENCY' }),
};

const settings = {
  selected: list(
    'fields/field',
    {
      name: text('name', { label: 'Fieldname', inject: 'FIELD_NAME', names: 'field' }),
      rename: text('rename', { label: 'Rename to', inject: 'FIELD_RENAME', names: 'new field' }),
      length: integer('length', { label: 'Length', default: UNCHANGED, inject: 'FIELD_LENGTH' }),
      precision: integer('precision', { label: 'Precision', default: UNCHANGED, inject: 'FIELD_PRECISION' }),
    },
    { label: 'Select & Alter', getFields: inputNames },
  ),
  selectsUnspecified: flag('fields/select_unspecified', {
    label: 'Include unspecified fields, ordered by name',
    about: 'The fields that are not listed come after the listed ones.',
    inject: 'SELECT_UNSPECIFIED',
  }),
  removed: list(
    'fields/remove',
    { name: text('name', { label: 'Fieldname', inject: 'REMOVE_NAME', names: 'field' }) },
    { label: 'Fields to remove', getFields: inputNames },
  ),
  changes: list('fields/meta', changeSettings, {
    label: 'Fields to alter the meta-data for',
    getFields: { from: 'selection', name: 'name' },
  }),
};

type Settings = SettingsOf<typeof settings>;
type Change = SettingsOf<typeof changeSettings>;

/** An output field, with the place of its value in the input and the field that describes that value. */
interface OutputColumn {
  index: number;
  source: Field;
  result: Field;
}

export default defineStep({
  type: 'SelectValues',
  name: 'Select values',
  kind: 'map',
  summary: 'Selects, renames and removes fields, and changes their types and formats.',
  traits: ['has independent copies'],
  settings,
  flow: (settings) => ({ ...selectionFlow(settings), decides: [] }),
  errorCode: 'SELECT001',
  errorField({ changes }, error) {
    const name = error instanceof ValueError ? error.fieldName : undefined;
    return name && (changes.find((change) => sameName(change.name, name))?.rename || name);
  },
  keepsLazy: true,
  verify({ selected, removed, changes }) {
    if (selected.length + removed.length + changes.length === 0)
      throw new Error('It selects, removes and changes nothing.');
  },
  checkFields({ settings, input, variables }) {
    for (const { source, result } of outputColumns(settings, input, variables))
      if (source.type !== result.type && result.type === 'String') valueWriter(source);
  },
  layout: ({ settings, input, variables }) =>
    new Layout(outputColumns(settings, input, variables).map(({ result }) => result)),
  stateless({ settings, input, step }) {
    const columns = outputColumns(settings, input, step.variables);
    const keepsOrder = columns.length === input.size && columns.every(({ index }, place) => index === place);
    const pick = keepsOrder ? undefined : picker(columns.map(({ index }) => index));
    const conversions = columns.flatMap((column, place) => {
      const convert = conversionOf(column);
      return convert ? [(row: Row) => (row[place] = convert(row[place]))] : [];
    });
    const convertAll = inTurn(conversions);
    return (row) => {
      const result = pick ? pick(row) : row;
      convertAll(result);
      return result;
    };
  },
});

function conversionOf({ source, result }: OutputColumn): ((value: Value) => Value) | undefined {
  const materialize = source.lazy && !result.lazy ? converter(source.lazy, materialized(source)) : undefined;
  const retype = source.type === result.type ? undefined : converter(materialized(source), result);
  return materialize && retype ? (value): Value => retype(materialize(value)) : (materialize ?? retype);
}

function requireDistinct(names: string[]): void {
  const repeated = names.find((name, i) => names.indexOf(name) < i);
  if (repeated !== undefined) throw new ValueError(`The field "${repeated}" is listed twice.`);
}

const resized = (original: Field, { rename, length, precision }: Settings['selected'][number]): Field => ({
  ...original,
  name: rename || original.name,
  length: length === UNCHANGED ? original.length : length,
  precision: precision === UNCHANGED ? original.precision : precision,
});

/** Whether an item renames or resizes its field. Kettle then names this step as the field's origin. */
const renamesOrResizes = ({ rename, length, precision }: Settings['selected'][number], original: Field): boolean =>
  (rename !== '' && rename !== original.name) || length !== UNCHANGED || precision !== UNCHANGED;

/** Applies the three stages in order: select, remove, and change the metadata. */
function outputColumns(settings: Settings, input: Layout, variables: Variables): OutputColumn[] {
  const { selected, removed, changes } = settings;
  requireDistinct(selected.map(({ name, rename }) => rename || name));
  requireDistinct(namesOf(removed));
  requireDistinct(namesOf(changes));

  const columns = selectedColumns(settings, input, variables);
  const selection = Layout.empty.add(...columns.map((column) => column.field));
  const kept = selection.without(...namesOf(removed));
  const outputs = kept.fields.map((source) => ({
    index: columns[selection.fields.indexOf(source)].index,
    source,
    result: source,
  }));

  for (const change of changes) applyChange(change, outputs[kept.find(change.name).index], outputs, variables);
  return outputs;
}

function selectedColumns({ selected, selectsUnspecified }: Settings, input: Layout, variables: Variables): Column[] {
  if (!selected.length) return input.columns;

  const origin = variables.get('Internal.Step.Name');
  const listed = selected.map((item) => {
    const { index, field: original } = input.find(item.name);
    const result = resized(original, item);
    return new Column(index, renamesOrResizes(item, original) ? { ...result, origin } : result);
  });
  if (!selectsUnspecified) return listed;

  const others = input.columns.filter(({ index }) => !listed.some((each) => each.index === index));
  return [...listed, ...others.sort((a, b) => (a.field.name < b.field.name ? -1 : 1))];
}

function applyChange(change: Change, column: OutputColumn, all: OutputColumn[], variables: Variables): void {
  const { source } = column;
  const origin = variables.get('Internal.Step.Name');
  const changesType = change.type !== 'None' && change.type !== source.type;

  let base = change.storage === 'normal' ? materialized(source) : source;
  if (changesType) {
    const usesTypeDefaults = isYes(
      variables.get('KETTLE_COMPATIBILITY_SELECT_VALUES_TYPE_CHANGE_USES_TYPE_DEFAULTS') ?? '',
    );
    base = usesTypeDefaults ? field(source.name, change.type) : retyped(source, change.type);
  }

  const isNameTaken = all.some((other) => other !== column && sameName(other.result.name, change.rename));
  column.source = reformatted(source, change);
  if (isNameTaken) {
    const taken = new Layout(all.map(({ result }) => result));
    column.result = { ...base, name: numberedName(change.rename, taken, changesType), origin };
  } else {
    column.result = reformatted(resized(base, change), change);
  }

  const { storage, mask, encoding, decimal, grouping, currency } = change;
  if (renamesOrResizes(change, source) || storage || mask || encoding || decimal || grouping || currency)
    column.result = { ...column.result, origin };
}

/**
 * The name that a field gets when its new name is already in use. Kettle numbers it a second time if its type also
 * changes. The other settings of such a change apply to the conversion of the value, but not to the output field.
 */
function numberedName(name: string, taken: Layout, changesType: boolean): string {
  const wanted = field(name, 'String');
  const numbered = changesType ? taken.add(wanted, wanted) : taken.add(wanted);
  return numbered.fields[numbered.size - 1].name;
}

function reformatted(original: Field, change: Change): Field {
  const { lenientDate, lenientNumber, locale, zone } = change;
  return {
    ...original,
    lenientDate,
    lenientNumber,
    locale,
    zone,
    mask: change.mask || original.mask,
    encoding: change.encoding || original.encoding,
    decimal: change.decimal || original.decimal,
    grouping: change.grouping || original.grouping,
    currency: change.currency || original.currency,
  };
}
