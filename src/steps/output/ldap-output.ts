import type { Attributes } from '../../io/network/ldap.js';
import {
  choice,
  defineStep,
  expanded,
  expandedField,
  flag,
  list,
  usedIf,
  writesUrl,
  type SettingsOf,
} from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import {
  connectLdap,
  ldapDifferences,
  ldapSettings,
  ldapUrl,
  packages,
  verifyLdap,
} from '../shared/network/ldap-settings.js';

const renames = ({ operation }: { operation: string }): boolean => operation === 'rename';
const writesAttributes = ({ operation }: { operation: string }): boolean =>
  operation !== 'rename' && operation !== 'delete';

const schema = {
  ...ldapSettings,
  operation: choice('operationType', ['insert', 'upsert', 'update', 'add', 'delete', 'rename'], {
    label: 'Operation',
    otherwise: 'insert',
    about: '`add` adds values to an entry. `update` takes a value as it is, and removes an attribute for null.',
  }),
  failsIfMissing: flag('failIfNotExist', { label: 'Fail if not exist' }),
  dnField: usedIf(
    (settings: { operation: string }) => !renames(settings),
    expandedField('dnFieldName', { label: 'Dn fieldname' }),
  ),
  oldDnField: usedIf(renames, expandedField('oldDnFieldName', { label: 'Old DN fieldname' })),
  newDnField: usedIf(
    renames,
    expandedField('newDnFieldName', {
      label: 'New DN fieldname',
      about: 'As in Kettle, the old name never stays as an attribute.',
    }),
  ),
  fields: usedIf(
    writesAttributes,
    list(
      'fields/field',
      {
        attribute: expanded('name', { label: 'Attributes' }),
        field: expandedField('field', {
          label: 'Stream field',
          about: "If it is empty, the attribute's name is used.",
        }),
        isUpdated: flag('update', { label: 'Update', default: true, about: 'It applies only to `upsert`.' }),
      },
      { label: 'Attributes', getFields: { from: 'input', name: ['name', 'field'], sets: { update: true } } },
    ),
  ),
};

type Settings = SettingsOf<typeof schema>;

const fieldOf = ({ field, attribute }: Settings['fields'][number]): string => field || attribute;

function attributesReader(
  fields: Settings['fields'],
  { operation, separator }: Settings,
  input: Layout,
): (row: Row) => Attributes {
  const readers = fields.map((each) => textReader(input, fieldOf(each)));
  function valuesOf(text: string): string[] {
    if (operation === 'update') return [text];
    return separator && text.trim().indexOf(separator) > 0 ? [...new Set(text.trim().split(separator))] : [text.trim()];
  }
  return (row) =>
    fields
      .map(({ attribute }, i): Attributes[number] => [attribute, valuesOf(readers[i](row)).filter(Boolean)])
      .filter(([, values]) => values.length || operation === 'update');
}

export default defineStep({
  type: 'LDAPOutput',
  name: 'LDAP output',
  kind: 'sink',
  summary: 'Inserts, changes, deletes or renames an entry for each row.',
  differences: [
    ...ldapDifferences,
    'The separator is plain text. Kettle takes it for a regular expression, so that `|` splits a value into its letters.',
    'The server renames an entry that has children. Kettle deletes them and makes them again, without what it could not read.',
  ],
  settings: schema,
  packages,
  effects: (settings) => [writesUrl(ldapUrl(settings))],
  flow: (settings) => ({ reads: writesAttributes(settings) ? settings.fields.map(fieldOf) : [] }),
  errorCode: 'LDAPOutput001',
  keepsLazy: true,
  verify(settings) {
    const { dnField, oldDnField, newDnField, fields } = settings;
    verifyLdap(settings);
    requireNamed(
      renames(settings) ? { 'old DN field': oldDnField, 'new DN field': newDnField } : { 'DN field': dnField },
    );
    if (writesAttributes(settings) && !fields.length) throw new Error('The step names no attribute.');
  },
  start: ({ settings, step }) => connectLdap(settings, step),
  create({ settings, input, started: ldap, step: { counters } }) {
    const { operation, failsIfMissing } = settings;
    const fields = writesAttributes(settings) ? settings.fields : [];
    const attributesOf = attributesReader(fields, settings, input);
    const updatesOf = attributesReader(
      fields.filter(({ isUpdated }) => isUpdated),
      settings,
      input,
    );
    const dnOf = textReader(input, renames(settings) ? settings.oldDnField : settings.dnField);
    const newDnOf = textReader(input, renames(settings) ? settings.newDnField : undefined);

    /** Gives whether the entry was there. */
    const change = (work: Promise<void>): Promise<boolean> =>
      failsIfMissing ? work.then(() => true) : ldap.unlessMissing(work);

    async function write(row: Row, dn: string): Promise<void> {
      if (operation === 'update' || operation === 'add') {
        if (await change(ldap.modify(dn, operation === 'add' ? 'add' : 'replace', attributesOf(row))))
          counters.updated++;
      } else if (operation === 'delete') {
        // Kettle counts it even if it was not there.
        await change(ldap.remove(dn));
        counters.updated++;
      } else if (operation === 'upsert' && (await ldap.unlessMissing(ldap.lookUp(dn)))) {
        const updates = updatesOf(row);
        if (updates.length) await ldap.modify(dn, 'replace', updates);
        if (fields.some(({ isUpdated }) => isUpdated)) counters.updated++;
      } else {
        await (operation === 'rename' ? ldap.rename(dn, newDnOf(row)) : ldap.insert(dn, attributesOf(row)));
        counters.output++;
      }
    }

    return {
      async slowRow(row: Row) {
        counters.input++;
        await write(row, dnOf(row));
        return row;
      },
    };
  },
});
