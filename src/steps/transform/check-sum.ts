import { choice, defineStep, fieldName, flag, list, newField, text, type SettingsOf } from '../../sdk/index.js';
import { checksumOf, hexDigestOf } from '../../values/checksum.js';
import { field, materialized } from '../../values/field.js';
import { nativeFormatter } from '../../values/java-text.js';
import type { Column } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import type { Row, Value } from '../../values/value.js';
import { readsListedOrAll } from '../shared/flows.js';
import { inputNames } from '../shared/get-fields.js';
import { requireResultName } from '../shared/result-field.js';
import { columnsOrAll } from '../shared/rows/columns.js';

const settings = {
  algorithm: choice('checksumtype', ['CRC32', 'ADLER32', 'MD5', 'SHA-1', 'SHA-256'], { label: 'Type', inject: 'TYPE' }),
  resultName: newField('resultfieldName', { label: 'Result field', expands: true, inject: 'RESULT_FIELD' }),
  resultType: choice('resultType', ['string', 'hexadecimal', 'binary'], {
    label: 'Result type',
    about: 'How an MD5 or SHA digest is written. CRC32 and ADLER32 always give an Integer.',
    otherwise: 'string',
    inject: 'RESULT_TYPE',
  }),
  usesOldHex: flag('compatibilityMode', {
    label: 'Compatibility Mode',
    about: "Writes hexadecimal as old versions of Kettle did, which loses some of the digest's bytes.",
    default: true,
    inject: 'COMPATIBILITY_MODE',
  }),
  method: choice('evaluationMethod', ['', 'BYTES', 'PENTAHO_STRINGS', 'NATIVE_STRINGS'], {
    label: 'Evaluation method',
    about:
      'How each value is turned into bytes. If this is empty, KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD decides, and its default is BYTES.',
    otherwise: 'BYTES',
    inject: 'EVALUATION_METHOD',
    suggestions: ['BYTES', 'PENTAHO_STRINGS', 'NATIVE_STRINGS'],
    choiceLabels: { BYTES: 'Bytes', PENTAHO_STRINGS: 'Formatted texts', NATIVE_STRINGS: 'Java texts' },
  }),
  separator: text('fieldSeparatorString', { label: 'Field separator string', inject: 'FIELD_SEPARATOR_STRING' }),
  fields: list(
    'fields/field',
    { name: fieldName('name', { label: 'Field', inject: 'FIELD_NAME' }) },
    { label: 'Fields used in checksum', about: 'If no field is listed, all are used.', getFields: inputNames },
  ),
};

type Part = string | Uint8Array;

export default defineStep({
  type: 'CheckSum',
  name: 'Add a checksum',
  kind: 'map',
  summary: 'Adds a checksum or digest of the listed fields, or of all fields.',
  differences: ['With the evaluation method BYTES, a null adds no bytes to the checksum. Kettle fails.'],
  traits: ['has independent copies'],
  settings,
  flow: ({ fields }) => ({ ...readsListedOrAll(fields), decides: [] }),
  errorCode: 'CheckSum001',
  errorField: ({ resultName }) => resultName,
  keepsLazy: true,
  verify({ resultName, algorithm, usesOldHex }) {
    requireResultName(resultName);
    if (usesOldHex && algorithm === 'SHA-256') throw new Error('SHA-256 has no compatibility mode.');
  },
  layout({ settings: { algorithm, resultName, resultType }, input }) {
    const digestType = resultType === 'binary' ? 'Binary' : 'String';
    return input.add(field(resultName, algorithm.endsWith('32') ? 'Integer' : digestType));
  },
  stateless({ settings, input }) {
    const method = settings.method || platform.property('KETTLE_DEFAULT_CHECKSUM_EVALUATION_METHOD').toUpperCase();
    const columns = columnsOrAll(input, settings.fields);
    const readers = columns.map((column) => partReader(column, method));
    const { separator } = settings;
    const hasBinary = columns.some((column) => column.field.type === 'Binary');
    const sum = checksumFunction(settings);

    const bytesOf = (row: Row): Uint8Array =>
      Buffer.concat(
        readers.flatMap((read, i) => (i ? [separator, read(row)] : [read(row)])).map((part) => Buffer.from(part)),
      );

    function textOf(row: Row): string {
      let text = '';
      for (let i = 0; i < readers.length; i++) text += (i ? separator : '') + (readers[i](row) as string);
      return text;
    }

    return (row) => {
      row.push(sum(hasBinary ? bytesOf(row) : textOf(row)));
      return row;
    };
  },
});

function partReader(column: Column, method: string): (row: Row) => Part {
  const read = method === 'PENTAHO_STRINGS' ? column.readerAs('String') : column.reader();
  if (method === 'PENTAHO_STRINGS') return (row) => (read(row) as string | null) ?? 'null';
  const nullText = method === 'NATIVE_STRINGS' ? 'null' : '';
  if (column.field.type === 'Binary') return (row) => (read(row) as Uint8Array | null) ?? nullText;
  const format = nativeFormatter(materialized(column.field));
  return (row) => format(read(row)) ?? nullText;
}

/** Java replaces the three bytes of a surrogate with one U+FFFD, where Node gives one for each byte. */
function asJavaDecodes(bytes: Buffer): string {
  const withoutSurrogates = bytes.toString('latin1').replace(/\xed[\xa0-\xbf][\x80-\xbf]?/g, '\xff');
  return Buffer.from(withoutSurrogates, 'latin1').toString();
}

function checksumFunction({ algorithm, resultType, usesOldHex }: SettingsOf<typeof settings>): (data: Part) => Value {
  if (algorithm === 'CRC32' || algorithm === 'ADLER32') return (data) => checksumOf(algorithm, [data]);
  if (resultType === 'hexadecimal' && !usesOldHex) return (data) => hexDigestOf(algorithm, data);
  const forms: Record<typeof resultType, (digest: Buffer) => Value> = {
    binary: (digest) => digest,
    string: (digest) => digest.join('-'),
    // Old versions of Kettle decode the digest as text first, which replaces the bytes that are not valid UTF-8.
    hexadecimal: (digest) => Buffer.from(asJavaDecodes(digest), 'latin1').toString('hex').toUpperCase(),
  };
  const write = forms[resultType];
  return (data) => write(Buffer.from(hexDigestOf(algorithm, data), 'hex'));
}
