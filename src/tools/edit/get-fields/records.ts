// The keys of the records of YAML and LDIF files, and of the entries of a directory.
import { ldifRecords } from '../../../formats/ldif.js';
import { textsOf } from '../../../formats/texts.js';
import type { Yaml } from '../../../formats/yaml/content.js';
import { yamlRecords } from '../../../formats/yaml/records.js';
import { readChunks } from '../../../io/file-system/input-file.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { connectLdap, searchScopes } from '../../../steps/shared/network/ldap-settings.js';
import type { ValueType } from '../../../values/value.js';
import { firstFile, firstItems, sampling, withLifetime } from './sample.js';
import { columnsOf, withUniqueNames, type FoundField, type SourceRequest } from './source.js';

type FileRequest = SourceRequest<{ files: FileSelection[] }>;

function typeOfYaml(all: Yaml[]): ValueType {
  const values = all.filter((value) => value !== null);
  const isOnly = (...kinds: string[]): boolean => values.every((value) => kinds.includes(typeof value));
  if (!values.length) return 'String';
  if (isOnly('boolean')) return 'Boolean';
  if (isOnly('bigint'))
    return values.every((each) => each === BigInt.asIntN(64, each as bigint)) ? 'Integer' : 'BigNumber';
  if (isOnly('number', 'bigint')) return 'Number';
  return values.every((value) => value instanceof Date) ? 'Date' : 'String';
}

export async function yamlFields({ context, settings }: FileRequest): Promise<FoundField[]> {
  const file = await firstFile(context.files, settings.files);
  return sampling(file, async () => {
    const records = (await firstItems(yamlRecords(textsOf(readChunks(file))))).map(({ record }) => record);
    if (!records.length) throw new Error('It has no document.');
    const maps = records.filter((record) => record instanceof Map);
    if (!maps.length) return [{ name: 'value', type: typeOfYaml(records) }];
    const all = [...columnsOf(maps)];
    // The first field gets the whole of a record that lacks its key, so it should be one that none lacks.
    const first = all.find(([, values]) => values.length === maps.length) ?? all[0];
    const columns = [...new Set(all.length ? [first, ...all] : [])].flatMap(([key, values]) =>
      typeof key === 'string' ? [{ name: key, path: key, type: typeOfYaml(values) }] : [],
    );
    return withUniqueNames(columns);
  });
}

/** Attributes are text, whatever they look like, since any of them may have several values. */
const attributeFields = (entries: ReadonlyMap<string, (string | Buffer)[]>[]): FoundField[] =>
  [...columnsOf(entries)].map(([name, values]) => ({
    name,
    path: name,
    type: values.flat().every((value) => typeof value === 'string') ? 'String' : 'Binary',
  }));

export async function ldifFields({ context, settings }: FileRequest): Promise<FoundField[]> {
  const file = await firstFile(context.files, settings.files);
  async function* entries(): AsyncGenerator<Map<string, (string | Buffer)[]>[]> {
    for await (const { attributes } of ldifRecords(textsOf(readChunks(file)), file.path)) yield [attributes];
  }
  return sampling(file, async () => attributeFields(await firstItems(entries())));
}

type LdapSettings = Parameters<typeof connectLdap>[0] & {
  base: string;
  filter: string;
  scope: keyof typeof searchScopes;
};

const LDAP_ENTRIES = 100;

export function ldapFields({ settings }: SourceRequest<LdapSettings>): Promise<FoundField[]> {
  if (!settings.host) throw new Error('Name the host first.');
  return withLifetime(async (lifetime) => {
    const pages = (await connectLdap(settings, lifetime)).search({
      base: settings.base,
      filter: settings.filter.replace(/[\r\n]/g, ''),
      scope: searchScopes[settings.scope],
      attributes: [],
      binaryAttributes: [],
      sortedBy: [],
      pageSize: LDAP_ENTRIES,
    });
    for await (const { entries } of pages) if (entries.length) return attributeFields(entries);
    throw new Error('The search finds no entry.');
  });
}
