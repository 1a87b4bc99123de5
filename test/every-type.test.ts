// Every type of step and entry has a test. Most are in a case of fixtures/cases that succeeds.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { entryRegistry } from '../src/entries/registry.js';
import { typesIn } from '../src/sdk/registry.js';
import { stepRegistry } from '../src/steps/registry.js';
import { allCases, knownFailures } from './support/cases/catalog.js';
import { differences } from './support/cases/compare.js';
import { runCase } from './support/cases/run-case.js';
import { scratch } from './support/files.js';

/** The types that no such case has, by the test file that covers them. */
const stepsByTestFile = {
  capture: ['MySQLChangeInput', 'PostgreSQLChangeInput'],
  'connector-access': ['AccessInput'],
  'connector-amqp': ['IC AMQP Plugin'],
  'connector-kafka': ['KafkaConsumerInput', 'KafkaProducerOutput'],
  'connector-ldap': ['LDAPInput', 'LDAPOutput'],
  'connector-mail': ['MailInput'],
  'connector-mongodb': ['MongoDbDelete', 'MongoDbInput', 'MongoDbOutput'],
  'connector-mqtt': ['MQTTConsumer', 'MQTTProducer'],
  'connector-pgp': ['PGPDecryptStream', 'PGPEncryptStream'],
  'connector-python': ['CPythonScriptExecutor'],
  'connector-redis': ['RedisInput', 'RedisOutput'],
  'connector-ssh': ['SSH'],
  'connector-web': ['RssInput', 'RssOutput', 'WebServiceLookup'],
  'every-type': ['Flatterner', 'RecordsFromStream', 'ScriptValue'],
  fields: ['RandomCCNumberGenerator', 'RandomValue'],
  'formats-auto-doc': ['AutoDoc'],
  'jobs-repository': ['GetRepositoryNames'],
  'formats-avro': ['AvroInput', 'AvroInputNew', 'AvroOutput'],
  'formats-parquet': ['ParquetInput', 'ParquetOutput'],
  'locked-files': ['FileLocked'],
  nested: ['Injector'],
  'network-http': ['HTTP', 'HTTPPOST', 'WebServiceAvailable'],
  'network-mail': ['Mail'],
  'network-probes': ['SyslogMessage'],
  'network-transfers': ['SFTPPut'],
  'pentaho-server': ['CallEndpointStep', 'FieldMetadataAnnotation', 'GetSessionVariableStep', 'SetSessionVariableStep'],
  'remote-files': ['S3CSVINPUT', 'S3FileOutputPlugin'],
  'sql-steps': ['DynamicSQLRow', 'GetTableNames'],
  'text-delimited': ['TextFileOutputLegacy'],
  'text-files': ['GetSubFolders', 'ZipFile'],
  'rare-steps': [
    'HadoopEnterPlugin',
    'HadoopExitPlugin',
    'HadoopFileInputPlugin',
    'HadoopFileOutputPlugin',
    'LDIFInput',
    'SecretKeyGenerator',
    'SpChR',
    'SymmetricCryptoTrans',
    'TypeExitEdi2XmlStep',
    'XMLInput',
  ],
  'vendor-loaders': ['MonetDBBulkLoader', 'OraBulkLoader', 'VerticaBulkLoader'],
  'unrecorded-types': ['BlockUntilStepsFinish'],
};
const entriesByTestFile = {
  'connector-mail': ['GET_POP'],
  'connector-pgp': ['PGP_DECRYPT_FILES', 'PGP_ENCRYPT_FILES', 'PGP_VERIFY_FILES'],
  'jobs-repository': ['CONNECTED_TO_REPOSITORY'],
  'jobs-repository': ['CONNECTED_TO_REPOSITORY', 'EXPORT_REPOSITORY'],
  'jobs-results': ['DTD_VALIDATOR'],
  'network-probes': ['PING', 'SYSLOG', 'TELNET'],
  'vendor-loaders': ['MSSQL_BULK_LOAD'],
  'locked-files': ['CHECK_FILES_LOCKED'],
  'network-http': ['HTTP', 'WEBSERVICE_AVAILABLE'],
  'network-mail': ['MAIL', 'MAIL_VALIDATOR'],
  'network-transfers': ['FTP', 'FTP_DELETE', 'FTP_PUT', 'FTPS_GET', 'FTPS_PUT', 'SFTP', 'SFTPPUT'],
  'sql-steps': ['MYSQL_BULK_FILE'],
  'unrecorded-types': ['CREATE_FOLDER', 'JobCategory.Category.Mail_VALIDATOR'],
};

const filesIn = (folder, extension) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(extension))
    .map((name) => path.join(folder, name));

function typesInCases(extension) {
  const texts = allCases
    .filter((each) => each.readExpected().exitCode === 0 && !knownFailures.includes(each.name))
    .flatMap(({ folder }) => filesIn(folder, extension))
    .map((file) => readFileSync(file, 'latin1'));
  return new Set(texts.flatMap((text) => text.match(/(?<=<type>)[^<]+/g) ?? []));
}

describe.each([
  ['step', stepRegistry, '.ktr', stepsByTestFile],
  ['entry', entryRegistry, '.kjb', entriesByTestFile],
])('each type of %s', (_, registry, extension, byTestFile) => {
  test('is either in a case or listed with its test file', () => {
    const inCases = typesInCases(extension);
    const withoutCase = Object.keys(typesIn(registry)).filter((type) => !inCases.has(type));
    expect(withoutCase.sort()).toEqual(Object.values(byTestFile).flat().sort());
  });

  test('that is listed occurs in its test file', () => {
    for (const [name, types] of Object.entries(byTestFile)) {
      const source = readFileSync(path.join(import.meta.dirname, `${name}.test.ts`), 'utf8');
      expect(
        types.filter((type) => !source.includes(`'${type}'`)),
        name,
      ).toEqual([]);
    }
  });
});

test.each([
  ['Flatterner', 'Flattener', 'rows/flattener-even'],
  ['RecordsFromStream', 'RowsFromResult', 'jobs/result-rows-keep-types'],
  ['ScriptValue', 'ScriptValueMod', 'scripts/javascript-bignumber-field'],
])('%s gives the results that were recorded for %s', async (alias, type, caseName) => {
  const original = allCases.find(({ name }) => name === caseName);
  const folder = scratch();
  cpSync(original.folder, folder, { recursive: true });
  const files = filesIn(folder, '.ktr').filter((file) => readFileSync(file, 'utf8').includes(`<type>${type}<`));
  expect(files).not.toEqual([]);
  for (const file of files)
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll(`<type>${type}<`, `<type>${alias}<`));

  const actual = await runCase({ ...original, folder });
  expect([...differences(original.readExpected(), actual, original.spec)], actual.log).toEqual([]);
});
