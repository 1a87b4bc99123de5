import { emptyLazyText, keepsLazyText } from '../../formats/delimited/row-writer.js';
import {
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  newField,
  text,
  type PureContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { isNull } from '../../values/convert.js';
import { field, materialized, retyped, type Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { nativeFormatter } from '../../values/java-text.js';
import { Column, Layout, nullRow, picker } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { fitted } from '../../values/text.js';
import { ValueError, type Row, type Value } from '../../values/value.js';
import { fieldSettings, injectable, trimSetting } from '../shared/field-settings.js';
import { formatTags } from '../shared/get-fields.js';

const settings = {
  targetName: newField('ConcatFields/targetFieldName', { label: 'Target Field Name', inject: 'TARGET_FIELDNAME' }),
  targetLength: integer('ConcatFields/targetFieldLength', {
    label: 'Length of Target Field',
    default: 0,
    inject: 'TARGET_LENGTH',
  }),
  removesParts: flag('ConcatFields/removeSelectedFields', { label: 'Remove selected fields', inject: 'REMOVE_FIELDS' }),
  separator: expanded('separator', { label: 'Separator', inject: 'SEPARATOR' }),
  enclosure: expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
  alwaysEncloses: flag('enclosure_forced', { label: 'Force the enclosure around fields', inject: 'FORCE_ENCLOSURE' }),
  enclosureFixIsOff: flag('enclosure_fix_disabled', {
    label: 'Disable the enclosure fix',
    about: 'If this is off, a value that holds the separator or the enclosure is enclosed.',
    default: true,
    inject: 'DISABLE_ENCLOSURE_FIX',
  }),
  encoding: text('encoding', {
    label: 'Encoding',
    about: 'A character that this encoding lacks becomes a question mark.',
    inject: 'ENCODING',
    holds: 'encoding',
  }),
  pads: flag('file/pad', { label: 'Right pad fields', inject: 'RIGHT_PAD_FIELDS' }),
  ignoresMasks: flag('file/fast_dump', { label: 'Fast data dump (no formatting)', inject: 'FAST_DATA_DUMP' }),
  hasHeader: flag('header', {
    label: 'Header',
    about: 'Adds a first row with the names of the fields.',
    inject: 'HEADER',
  }),
  appends: flag('file/append', { label: 'Append', about: 'If this is on, the header row is left out.' }),
  hasFooter: flag('footer', {
    label: 'Footer',
    about: 'Adds a last row with the names of the fields.',
    inject: 'FOOTER',
  }),
  splitEvery: integer('file/splitevery', {
    label: 'Split every ... rows',
    about: 'Repeats the footer row after this many rows.',
    default: 0,
    inject: 'SPLIT_EVERY',
  }),
  endingLine: expanded('endedLine', { label: 'Add Ending line after last row', inject: 'ADD_ENDING_LINE' }),
  parts: list(
    'fields/field',
    injectable(
      {
        ...fieldSettings,
        name: fieldName('name', { label: 'Name' }),
        nullText: text('nullif', { label: 'Null', about: 'The text to write for a null.' }),
        trim: trimSetting,
      },
      {
        name: 'CONCAT_FIELDNAME',
        type: 'CONCAT_TYPE',
        mask: 'CONCAT_FORMAT',
        length: 'CONCAT_LENGTH',
        precision: 'CONCAT_PRECISION',
        currency: 'CONCAT_CURRENCY',
        decimal: 'CONCAT_DECIMAL',
        grouping: 'CONCAT_GROUP',
        trim: 'CONCAT_TRIM',
        nullText: 'CONCAT_NULL',
      },
    ),
    { label: 'Fields', about: 'If no field is listed, all are joined.', getFields: { from: 'input', ...formatTags } },
  ),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'ConcatFields',
  name: 'Concat fields',
  kind: 'transform',
  traits: ['has lists replaced by injection', 'has independent copies'],
  summary: 'Joins fields into one String, in the way that Text file output writes a line.',
  differences: [
    'If the target field already exists, it becomes a String. Kettle keeps its type, and a later step then fails.',
  ],
  settings,
  flow({ parts, removesParts, targetName }) {
    if (!parts.length) return { reads: 'all', keeps: removesParts ? [] : undefined, decides: [] };
    const from = namesOf(parts);
    return { drops: removesParts ? from : [], makes: [{ name: targetName, from }], decides: [] };
  },
  keepsLazy: true,
  layout({ settings, input }) {
    const { targetName, targetLength, encoding } = settings;
    if (!targetName) throw new ValueError('The target field has no name.');
    return keptFields(settings, input)
      .add(field(targetName, 'String', { length: targetLength, precision: 0, encoding }))
      .change(targetName, (target) => (target.type === 'String' ? materialized(target) : retyped(target, 'String')));
  },
  stateless(context) {
    const { hasHeader, hasFooter, endingLine } = context.settings;
    return hasHeader || hasFooter || endingLine.trim() ? undefined : joiner(context);
  },
  create(context) {
    const { settings, input, output, step } = context;
    const { hasHeader, appends, hasFooter, splitEvery, endingLine } = settings;
    const join = joiner(context);
    const names = settings.parts.length ? namesOf(settings.parts) : input.names;
    const header = names
      .map((name) => encloser(settings, settings.alwaysEncloses && input.find(name).field.type === 'String')(name))
      .join(settings.separator);

    let written = 0;
    const putLine = (line: string): void => {
      written++;
      step.put(nullRow(output.size).with(output.indexOf(settings.targetName), line));
    };
    return {
      row(row) {
        if (!written && hasHeader && !appends) putLine(header);
        if (written && hasFooter && splitEvery > 0 && (written + 1) % splitEvery === 0) putLine(header);
        written++;
        return join(row);
      },
      end() {
        if (written && hasFooter) putLine(header);
        if (written && endingLine.trim()) putLine(endingLine);
      },
    };
  },
});

function keptFields({ removesParts, parts }: Settings, input: Layout): Layout {
  if (!removesParts) return input;
  return parts.length ? input.without(...namesOf(parts)) : Layout.empty;
}

function joiner({ settings, input, output }: PureContext<Settings, undefined>): (row: Row) => Row {
  const listed = settings.parts.map(
    ({ name, mask, length, precision, decimal, grouping, currency, trim, nullText }) => {
      const column = input.find(name);
      const format = { mask: mask || column.field.mask, length, precision, decimal, grouping, currency, trim };
      const padded = column.field.type === 'String';
      const part = { ...column.field, ...format, padded, encoding: settings.encoding || column.field.encoding };
      return partOf(
        new Column(column.index, part),
        nullText,
        settings,
        settings.ignoresMasks ? '' : emptyLazyText(part),
      );
    },
  );
  const parts = listed.length ? listed : input.columns.map((column) => partOf(column, '', settings));

  const kept = keptFields(settings, input);
  const pick = kept === input ? undefined : picker(kept.fields.map((each) => input.fields.indexOf(each)));
  const charset = charsetNamed(settings.ignoresMasks ? 'UTF-8' : settings.encoding);
  // As in Kettle, if an input field has the target's name, it gets the text and the added field stays null.
  const target = output.indexOf(settings.targetName);
  const isAdded = target === kept.size;
  const isReencoded = !settings.ignoresMasks && !charset.isUtf8;

  return (row) => {
    let line = '';
    for (let i = 0; i < parts.length; i++) line += (i ? settings.separator : '') + parts[i](row);
    const result = pick ? pick(row) : row;
    // A character that the encoding lacks becomes a question mark.
    if (isReencoded) line = charset.decode(charset.encode(line));
    result.push(isAdded ? line : null);
    if (!isAdded) result[target] = line;
    return result;
  };
}

/** Gives a column's text. A lazy value may keep the text that it was read from. */
function partOf(column: Column, nullText: string, settings: Settings, emptyText = ''): (row: Row) => string {
  const { index, field: part } = column;
  const read = column.reader();
  const write = partWriter(materialized(part), nullText, settings);
  const keepsText = part.lazy && part.type !== 'String' && !settings.ignoresMasks && keepsLazyText(part, part.lazy);
  if (keepsText) return (row) => (row[index] as string | null) || nullText;
  if (nullText || !emptyText) return (row) => write(read(row));
  return (row) => write(read(row)) || (row[index] === null ? '' : emptyText);
}

function partWriter(part: Field, nullText: string, settings: Settings): (value: Value) => string {
  if (settings.ignoresMasks) {
    const format = nativeFormatter(part);
    const quote = settings.alwaysEncloses ? settings.enclosure : '';
    return (value) => quote + (format(value) ?? nullText) + quote;
  }

  const format = formatter(part);
  if (part.type !== 'String') return (value) => format(value) ?? nullText;
  const enclose = encloser(settings, settings.alwaysEncloses && !settings.pads);
  const sized = (text: string | null): string =>
    text !== null && part.length > 0 ? fitted(text, part.length) : (text ?? '');
  return (value) => enclose(nullText && isNull(value) ? nullText : sized(format(value)));
}

function encloser({ separator, enclosure, enclosureFixIsOff }: Settings, isForced: boolean): (text: string) => string {
  if (!enclosure || (enclosureFixIsOff && !isForced)) return (text) => text;
  const isNeeded = (text: string): boolean =>
    text.includes(enclosure) || (separator !== '' && text.includes(separator));
  return (text) =>
    text && (isForced || isNeeded(text))
      ? enclosure + text.split(enclosure).join(enclosure + enclosure) + enclosure
      : text;
}
