import type { LdapEntry } from '../../io/network/ldap.js';
import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  isStop,
  list,
  onlyIf,
  readsUrl,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import { joined, Layout } from '../../values/layout.js';
import type { Row, Value } from '../../values/value.js';
import { fieldDecoder, invalidTextDifference, type Decode } from '../shared/network/decoding.js';
import { countField, rowNumberFieldSetting } from '../shared/file-fields.js';
import { textReader } from '../shared/network/fields.js';
import {
  connectLdap,
  ldapDifferences,
  ldapSettings,
  ldapUrl,
  packages,
  searchScopes,
  verifyLdap,
} from '../shared/network/ldap-settings.js';
import { fieldOf, repeater, textConverter, textValueSettings } from '../shared/text-values.js';

/** Active Directory gives at most 1,000 entries at a time, and OpenLDAP 500. */
const PAGE_ENTRIES = 500;

const attributeField = {
  ...textValueSettings,
  attribute: expanded('attribute', { label: 'Attribute', about: "`dn` gives the entry's name." }),
  fetchedAs: choice('attribute_fetch_as', ['string', 'binary'], {
    label: 'Fetch as',
    otherwise: 'string',
    about: 'As a String, a binary value is in hexadecimal, and `objectSid` is written as Windows writes it.',
  }),
  isSortKey: flag('sorted_key', { label: 'Sorted key', about: 'The server sorts by it, if it can.' }),
};

const schema = {
  ...ldapSettings,
  base: usedIf(
    ({ baseField }: { baseField?: unknown }) => baseField === undefined,
    expanded('searchbase', { label: 'Search base' }),
  ),
  baseField: onlyIf(
    flag('dynamicsearch', { label: 'Dynamic search base' }),
    fieldName('dynamicseachfieldname', { label: 'Search base fieldname' }),
  ),
  filter: usedIf(
    ({ filterField }: { filterField?: unknown }) => filterField === undefined,
    expanded('filterstring', { label: 'Filter String', language: 'text' }),
  ),
  filterField: onlyIf(
    flag('dynamicfilter', { label: 'Dynamic filter string' }),
    fieldName('dynamicfilterfieldname', { label: 'Filter string fieldname' }),
  ),
  scope: choice('searchScope', ['subtree', 'object', 'onelevel'], {
    label: 'Search scope',
    otherwise: 'object',
    choiceLabels: { subtree: 'Subtree', object: 'Object', onelevel: 'One level' },
  }),
  pageSize: onlyIf(flag('usepaging', { label: 'Set paging' }), integer('pagesize', { label: 'Page size' })),
  limit: integer('limit', { label: 'Limit', default: 0, about: 'The most entries that each search gives.' }),
  fields: list('fields/field', attributeField, {
    label: 'Fields',
    getFields: { from: 'LDAP', name: 'name', type: 'type', path: 'attribute' },
  }),
  rowNumberField: rowNumberFieldSetting,
};

const takesRows = ({ baseField, filterField }: SettingsOf<typeof schema>): boolean =>
  (baseField ?? filterField) !== undefined;

/** A Windows security identifier, such as S-1-5-32-544. */
function sidText(sid: Buffer): string {
  const parts = Array.from({ length: sid[1] }, (_, i) => sid.readUInt32LE(8 + 4 * i));
  return ['S', sid[0], sid.readUIntBE(2, 6), ...parts].join('-');
}

function valueReader(
  declared: SettingsOf<typeof attributeField>,
  separator: string,
  decode: Decode,
): (entry: LdapEntry) => Value {
  const { type, attribute, fetchedAs } = declared;
  const convert = textConverter(declared);
  const textOf = (value: string | Buffer): string =>
    typeof value === 'string' ? value : decode(value, charsetNamed('UTF-8'));
  function valueOf(values: (string | Buffer)[]): Value {
    if (type === 'Binary') return Buffer.from(values[0]);
    if (type !== 'String' || fetchedAs === 'string') return convert(values.map(textOf).join(separator));
    return attribute === 'objectSid' ? sidText(Buffer.from(values[0])) : Buffer.from(values[0]).toString('hex');
  }

  const repeat = repeater(declared);
  return (entry) => {
    const values = entry.get(attribute.toLowerCase());
    return repeat(values?.length ? valueOf(values) : null);
  };
}

export default defineStep({
  type: 'LDAPInput',
  name: 'LDAP input',
  kind: 'source',
  summary: 'Gives a row for each entry that a search finds. A rejected row gets the error code `LDAPINPUT001`.',
  differences: [
    invalidTextDifference,
    ...ldapDifferences,
    "A search is always paged, and fails if the server's limit cuts it short. Kettle then gives only some of the entries.",
    "A search base is read from its field even if that is the first of the row. Kettle then searches the step's own base.",
  ],
  settings: schema,
  packages,
  effects: (settings) => [readsUrl(ldapUrl(settings))],
  flow: (settings) => (takesRows(settings) ? {} : { keeps: [] }),
  keepsLazy: true,
  verify: (settings) => verifyLdap(settings),
  start: ({ settings, step }) => connectLdap(settings, step),
  layout: ({ settings, input }) =>
    (takesRows(settings) ? input : Layout.empty).add(
      ...settings.fields.map(fieldOf),
      ...countField(settings.rowNumberField),
    ),
  create({ settings, input, started: connection, step }) {
    const { fields, baseField, filterField, pageSize = 0, rowNumberField } = settings;
    const limit = settings.limit > 0 ? settings.limit : Infinity;
    const first = takesRows(settings) ? input.size : 0;
    const readers = fields.map((each, i) => valueReader(each, settings.separator, fieldDecoder(step, first + i)));
    const attributesIf = (isWanted: (each: (typeof fields)[number]) => boolean): string[] =>
      fields.filter(isWanted).map(({ attribute }) => attribute);
    const request = {
      scope: searchScopes[settings.scope],
      attributes: attributesIf(() => true),
      binaryAttributes: attributesIf(({ fetchedAs, type }) => fetchedAs === 'binary' || type === 'Binary'),
      sortedBy: attributesIf(({ isSortKey }) => isSortKey),
      pageSize: Math.min(pageSize > 0 ? pageSize : PAGE_ENTRIES, limit),
    };

    function reject(row: Row, error: unknown): void {
      if (!step.hasErrorHop || isStop(error)) throw error;
      step.reject(row.slice(), {
        description: messageOf(error),
        code: 'LDAPINPUT001',
      });
    }

    function put(row: Row, entry: LdapEntry): void {
      try {
        const values = readers.map((read) => read(entry));
        step.counters.input++;
        step.put(joined(row, rowNumberField ? [...values, step.counters.input] : values));
      } catch (cause) {
        reject(row, new Error(`${String(entry.get('dn'))}: ${messageOf(cause)}`, { cause }));
      }
    }

    async function search(row: Row, base: string, filter: string): Promise<void> {
      let count = 0;
      for await (const { entries, referrals } of connection.search({
        ...request,
        base,
        filter: filter.replace(/[\r\n]/g, ''),
      })) {
        for (const referral of referrals) step.log.basic(`The referral to ${referral} is not followed.`);
        for (const entry of entries.slice(0, limit - count)) put(row, entry);
        await step.flush();
        if ((count += entries.length) >= limit) return;
      }
    }

    if (!takesRows(settings)) {
      step.input.discard();
      return { run: () => search([], settings.base, settings.filter) };
    }
    const baseOf = textReader(input, baseField);
    const filterOf = textReader(input, filterField);
    return {
      slowRow: (row: Row) =>
        search(row, baseField ? baseOf(row) : settings.base, filterField ? filterOf(row) : settings.filter).catch(
          (error: unknown) => reject(row, error),
        ),
    };
  },
});
