import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { download } from '../src/io/file-system/remote/download.js';
import { PassingError } from '../src/io/file-system/remote/retry.js';
import { encryptPassword } from '../src/project/secrets.js';
import { allCases } from './support/cases/catalog.js';
import { differences } from './support/cases/compare.js';
import { runCase } from './support/cases/run-case.js';
import { filesUnder, ftpFiles, relayTo, s3Files, sftpFiles } from './support/file-servers.js';
import { grid, kjb, ktr, scratch, xml } from './support/files.js';
import { certificate, ftpServer, HOST, PASSWORD, publicKeyOf, USER, webServer } from './support/network-servers.js';
import {
  failure,
  linesIn,
  lister,
  numberedLines,
  passed,
  reader,
  runEntries,
  runSteps,
  transfer,
  writer,
} from './support/remote-runs.js';
import { command, start } from './support/run.js';
import { S3_LOGIN, startS3 } from './support/s3-server.js';

let minio;
beforeAll(async () => (minio = await startS3()) && undefined);
afterAll(() => minio.stop());

const s3 = (files = {}) => s3Files(minio, files);
const rows = (...values) =>
  grid(
    'rows',
    ['a'],
    values.map((value) => [value]),
  );
const sameText = (actual, expected) => expect([actual?.length, actual === expected]).toEqual([expected.length, true]);

describe.each([
  ['s3', s3],
  ['sftp', sftpFiles],
  ['ftp', ftpFiles],
])('%s:', (scheme, serve) => {
  test('reads a file, replaces another, makes folders, and closes its connections', async () => {
    const server = await serve({ 'in.csv': '1\n2\n', 'old.txt': 'old' });
    const second = { ...writer('${URL}/new/deep/a b.txt'), name: 'second' };
    await passed(runSteps(server, [reader('${URL}/in.csv'), writer('${URL}/old.txt'), second]));
    expect(await server.files()).toEqual({ 'in.csv': '1\n2\n', 'old.txt': '1\n2\n', 'new/deep/a b.txt': '1\n2\n' });
    await expect.poll(() => server.relay.open.size).toBe(0);
  });

  test('lists by wildcard, and reads the names that arrive in rows', async () => {
    const files = {
      'd/a.csv': 'a\n',
      'd/b.txt': 'b\n',
      'd/e/100%41 é+.csv': 'c\n',
      'd/empty.csv': '',
      'dd.csv': 'x\n',
    };
    const server = await serve(files);
    const steps = [lister('${URL}/d', '.*\\.csv'), reader('', { filename_field: 'filename' })];
    const { rows: found } = await passed(runSteps(server, steps));
    expect(found.list.map((row) => [row[1], row[9]])).toEqual([
      ['a.csv', '2'],
      ['100%41 é+.csv', '2'],
      ['empty.csv', '0'],
    ]);
    expect(Math.abs(Date.parse(found.list[0][8]) - Date.now())).toBeLessThan(120_000);
    expect(found.in).toEqual([['a'], ['c']]);
  });

  test('says which file or folder is missing, without the password', async () => {
    const server = await serve();
    expect(await failure(runSteps(server, [reader('${URL}/no.csv')]))).toContain('/no.csv does not exist.');
    const log = await failure(
      runSteps(server, [rows('1'), writer('${URL}/no/a', {}, { create_parent_folder: false })]),
    );
    expect(log).toContain(`The folder ${server.url.replace(PASSWORD, '***')}/no does not exist.`);
  });

  test('copies, moves and deletes in a job', async () => {
    const server = await serve({ 'gone/deep/x': 'x' });
    const folder = scratch({ 'in/a%20.txt': 'a', 'in/sub/b.txt': 'b', 'in/empty': '' });
    const entries = [
      transfer('COPY_FILES', '${DIR}/in', '${URL}/up'),
      transfer('MOVE_FILES', '${URL}/up', '${URL}/moved'),
      transfer('COPY_FILES', '${URL}/moved', '${DIR}/back'),
      { name: 'delete', type: 'DELETE_FILE', filename: '${URL}/moved/empty' },
      { name: 'clear', type: 'DELETE_FOLDERS', fields: { field: [{ name: '${URL}/gone' }] } },
      { name: 'make', type: 'CREATE_FOLDER', foldername: '${URL}/made' },
      { name: 'is empty', type: 'FOLDER_IS_EMPTY', foldername: '${URL}/made' },
    ];
    await passed(runEntries(server, entries, { folder }));
    expect(await server.files()).toEqual({ 'moved/a%20.txt': 'a', 'moved/sub/b.txt': 'b' });
    expect(filesUnder(`${folder}/back`)).toEqual(filesUnder(`${folder}/in`));
  });

  const big = numberedLines(scheme === 's3' ? 60_000 : 12_000);
  const inParts = { watch: false, properties: { SAMOVAR_UPLOAD_PART_MB: '0.4' } };

  test('goes on where a download was cut', async () => {
    const server = await serve({ big });
    server.relay.cutAfter('received', 300_000, 400_000);
    const { folder, log } = await passed(runSteps(server, [reader('${URL}/big'), writer('${DIR}/copy')], inParts));
    sameText(filesUnder(folder).copy, big);
    expect([server.relay.counts.cuts, log.includes('Trying again.')]).toEqual([2, true]);
  });

  test('goes on where an upload was cut, in its first part and in a later one', async () => {
    const server = await serve();
    server.relay.cutAfter('sent', 100_000, 700_000);
    const options = { ...inParts, folder: scratch({ big }) };
    await passed(runSteps(server, [reader('${DIR}/big'), writer('${URL}/copy')], options));
    const { copy, ...others } = await server.files();
    sameText(copy, big);
    expect([server.relay.counts.cuts, others]).toEqual([2, {}]);
  });

  test('a failed run leaves the previous file, and no draft', async () => {
    const server = await serve({ out: 'previous' });
    const lines = big.replaceAll('.', ' ');
    const numbers = { fields: { field: [{ name: 'a', type: 'Integer', trim_type: 'both', format: '0'.repeat(99) }] } };
    const options = { ...inParts, folder: scratch({ big: `${lines}bad\n` }) };
    const log = await failure(runSteps(server, [reader('${DIR}/big', numbers), writer('${URL}/out')], options));
    expect([log, await server.files()]).toEqual([expect.stringContaining('bad'), { out: 'previous' }]);
  });

  test('refuses a wrong password at once', async () => {
    const server = await serve({ a: '1' });
    const properties = { URL: server.url.replace(PASSWORD, 'not/this@one'), AWS_SECRET_ACCESS_KEY: 'not/this@one' };
    const log = await failure(runSteps(server, [reader('${URL}/a')], { properties }));
    expect(log).toMatch(scheme === 's3' ? /403.*Check the access key/ : /Could not log in to 127.0.0.1:\d+ as ann/);
    expect([/not.{1,3}this/.test(log), server.relay.counts.connections]).toEqual([false, 1]);
  });

  test('writes and reads Parquet', async () => {
    const server = await serve();
    const fields = { field: { path: 'a', name: 'a', type: 'String' } };
    await passed(
      runSteps(server, [rows('1', '2'), { name: 'out', type: 'ParquetOutput', filename: '${URL}/d/p', fields }]),
    );
    const read = await passed(
      runSteps(server, [{ name: 'in', type: 'ParquetInput', file: { name: '${URL}/d' }, fields }]),
    );
    expect(read.rows.in).toEqual([['1'], ['2']]);
  });

  test.skipIf(scheme === 's3')('appends, with one header', async () => {
    const server = await serve();
    const appends = writer('${URL}/log', { append: true, do_not_open_new_file_init: true }, { header: true });
    for (const value of ['1', '2']) await passed(runSteps(server, [rows(value), appends]));
    expect(await server.files()).toEqual({ log: 'a\n1\n2\n' });
  });
});

describe('s3:', () => {
  const { accessKeyId, secretAccessKey } = S3_LOGIN;
  const noKeys = { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' };

  test('takes its keys from each place that may hold them', async () => {
    const server = await s3({ a: '1\n' });
    const profiles = `[work]\naws_access_key_id=${accessKeyId}\naws_secret_access_key=${secretAccessKey}\n`;
    const file = `${scratch({ profiles })}/profiles`;
    for (const properties of [
      { URL: `s3://${accessKeyId}:${secretAccessKey}@s3/${server.bucket}` },
      { URL: `s3n://s3n/${server.bucket}`, 'aws.accessKeyId': accessKeyId, 'aws.secretKey': secretAccessKey },
      { 'vfs.s3.accessKey': accessKeyId, 'vfs.s3.secretKey': encryptPassword(secretAccessKey) },
      { URL: `s3a://${server.bucket}`, 'vfs.s3.credentialsFile': file, 'vfs.s3.profileName': 'work' },
    ])
      expect(await linesIn(server, '${URL}/a', { properties: { ...noKeys, ...properties } })).toEqual(['1']);
    const log = await failure(runSteps(server, [reader('${URL}/a')], { properties: noKeys }));
    expect(log).toContain('No AWS credentials were found.');
  });

  test('pvfs: reads a named connection from the metastore, and s3: the default one', async () => {
    const server = await s3({ a: '1\n' });
    const stored = {
      accessKey: accessKeyId,
      secretKey: encryptPassword(secretAccessKey),
      endpoint: server.endpoint,
      defaultS3Config: 'true',
    };
    const child = Object.entries(stored).map(([id, value]) => ({ id, value, type: 'String' }));
    const metastore = scratch({
      'metastore/pentaho/Amazon S3 Connection/my lake.xml': xml({ element: { children: { child }, name: 'my lake' } }),
      'metastore/pentaho/Azure Connection/blue.xml': xml({ element: { name: 'blue' } }),
    });
    const options = { properties: { ...noKeys, PENTAHO_METASTORE_FOLDER: metastore } };
    const lake = `pvfs://my lake/${server.bucket}`;
    await passed(runSteps(server, [reader(`${lake}/a`), writer('${URL}/b')], options));
    expect(await server.files()).toEqual({ a: '1\n', b: '1\n' });
    expect(await failure(runSteps(server, [reader('pvfs://red/a')], options))).toContain('no VFS connection "red"');
    expect(await failure(runSteps(server, [reader('pvfs://blue/a')], options))).toContain('"blue" is not supported');
  });

  test('follows the pages of a listing, also an empty one', async () => {
    const server = await s3();
    const page = (keys, next = '') =>
      xml({
        ListBucketResult: {
          Contents: keys.map((Key) => ({ Key, Size: 1 })),
          ...(next && { IsTruncated: 'true', NextContinuationToken: next }),
        },
      });
    // MinIO starts a second page only after a thousand objects, and never sends an empty one.
    const pages = { first: page(['a', '..'], 'b'), b: page([], 'c'), c: page(['c']) };
    const pager = await webServer(({ url }, response) =>
      response.end(pages[new URL(url, server.endpoint).searchParams.get('continuation-token') ?? 'first']),
    );
    const options = { properties: { AWS_ENDPOINT_URL: pager.url } };
    const { rows: found, log } = await passed(runSteps(server, [lister('${URL}')], options));
    expect(found.list.map((row) => row[1])).toEqual(['a', 'c']);
    expect(log).toContain('".." in');
  });

  test('follows a bucket to its region, and goes on when an answer falls silent', async () => {
    const server = await s3();
    const lines = numberedLines(10);
    const amazon = await webServer(({ headers, method }, response) => {
      if (!headers.authorization.includes('/eu-west-1/'))
        return response.writeHead(301, { 'x-amz-bucket-region': 'eu-west-1' }).end();
      const rest = lines.slice(/\d+/.exec(headers.range)?.[0] ?? 0);
      response.writeHead(200, { 'Content-Length': rest.length, ETag: '"1"' });
      return method === 'GET' && !headers.range ? response.write(rest.slice(0, 450)) : response.end(rest);
    });
    const properties = { AWS_ENDPOINT_URL: amazon.url, SAMOVAR_NETWORK_TIMEOUT: '1' };
    expect(await linesIn(server, '${URL}/a', { properties })).toEqual(lines.trim().split('\n'));
    expect(amazon.requests.at(-1).headers).toMatchObject({ range: 'bytes=450-', 'if-match': '"1"' });
  });

  test('never loses a file that is moved onto itself under another scheme', async () => {
    const server = await s3({ 'd/a': '1' });
    const settings = { destination_is_a_file: true, iffileexists: 'overwrite_file' };
    await runEntries(server, [transfer('MOVE_FILES', '${URL}/d/a', `s3a://${server.bucket}/d/a`, settings)]);
    expect(await server.files()).toEqual({ 'd/a': '1' });
  });

  test('S3 file output and S3 CSV input use their own keys, and match fields by position', async () => {
    const server = await s3({ 'in/100%41.csv': 'b,a\n1,"x,y"\n' });
    const secret = encryptPassword(secretAccessKey);
    const input = reader('', {
      type: 'S3CSVINPUT',
      ...{ aws_access_key: accessKeyId, aws_secret_key: secret, bucket: server.bucket },
      ...{ header: true, enclosure: '"', filename_field: 'a', include_filename: true, rownum_field: 'n' },
      fields: {
        field: [
          { name: 'first', type: 'Integer', format: '0' },
          { name: 'b', type: 'String' },
        ],
      },
    });
    const own = { type: 'S3FileOutputPlugin', access_key: accessKeyId, secret_key: secret, separator: ';' };
    const steps = [rows('in/100%41.csv'), input, writer(`s3n://s3n/${server.bucket}/out`, { extention: 'csv' }, own)];
    const properties = { AWS_SECRET_ACCESS_KEY: 'not-this-one' };
    await passed(runSteps(server, steps, { properties }));
    expect((await server.files())['out.csv']).toBe('1;x,y;in/100%41.csv;1\n');
    const usual = { properties: { ...properties, KETTLE_USE_AWS_DEFAULT_CREDENTIALS: 'Y' } };
    expect(await failure(runSteps(server, steps, usual))).toContain('403');
  });

  test('parallel copies of S3 CSV input read each line once', async () => {
    const server = await s3({ a: numberedLines(50) });
    const input = reader('a', { type: 'S3CSVINPUT', bucket: server.bucket, parallel: true, copies: 3 });
    const { rows: read } = await passed(runSteps(server, [input]));
    expect(read.in.flat().sort()).toEqual(numberedLines(50).trim().split('\n').sort());
  });

  test('refuses to append', async () => {
    const server = await s3({ log: '1\n' });
    const log = await failure(runSteps(server, [rows('2'), writer('${URL}/log', { append: true })]));
    expect([log, await server.files()]).toEqual([expect.stringContaining('Nothing can be appended'), { log: '1\n' }]);
  });
});

describe('sftp:', () => {
  test('logs in with a key, and may start at the home folder', async () => {
    const server = await sftpFiles({ a: '1\n' });
    const properties = {
      'vfs.sftp.identity': '/no/such/key',
      [`vfs.sftp.identity.${HOST}`]: `${scratch({ key: server.userKey })}/key`,
      'vfs.sftp.userDirIsRoot': 'true',
    };
    expect(await linesIn(server, `sftp://${USER}@${HOST}:${server.relay.port}/a`, { properties })).toEqual(['1']);
  });

  test('checks the host key strictly when asked', async () => {
    const server = await sftpFiles({ a: '1\n' });
    const known = `[${HOST}]:${server.relay.port} ecdsa-sha2-nistp256 ${publicKeyOf(server.hostKey)}\n`;
    const folder = scratch({ known, empty: '' });
    const strictly = (file) => ({
      properties: { 'vfs.sftp.StrictHostKeyChecking': 'yes', 'vfs.sftp.knownHosts': `${folder}/${file}` },
    });
    expect(await linesIn(server, '${URL}/a', strictly('known'))).toEqual(['1']);
    expect(await failure(runSteps(server, [reader('${URL}/a')], strictly('empty')))).toContain('is not in');
  });

  test('reaches an old server with the settings that its errors give', async () => {
    const server = await sftpFiles({ a: '1\n' }, { kex: ['diffie-hellman-group14-sha1'], cipher: ['aes128-cbc'] });
    const properties = { SAMOVAR_SSH_ALGORITHMS: '' };
    for (const missing of ['key exchange', 'cipher']) {
      const log = await failure(runSteps(server, [reader('${URL}/a')], { properties }));
      expect(log).toContain(missing);
      properties.SAMOVAR_SSH_ALGORITHMS += `${/SAMOVAR_SSH_ALGORITHMS=(\S+)\./.exec(log)[1]},`;
    }
    expect(await linesIn(server, '${URL}/a', { properties })).toEqual(['1']);
  });

  test('lists through links without looping, and deletes no file through one', async () => {
    const server = await sftpFiles({ 'd/a': '1', 'kept/b': '2' });
    fs.symlinkSync('../kept', `${server.root}/d/link`);
    fs.symlinkSync('.', `${server.root}/d/loop`);
    expect((await passed(runSteps(server, [lister('${URL}/d')]))).rows.list.map((row) => row[1])).toEqual(['a', 'b']);
    await passed(runEntries(server, [{ name: 'x', type: 'DELETE_FOLDERS', fields: { field: { name: '${URL}/d' } } }]));
    expect(server.files()).toEqual({ 'kept/b': '2' });
  });

  test('refuses a variable that it does not know, by name', async () => {
    const server = await sftpFiles();
    const log = await failure(runSteps(server, [reader('${URL}/a')], { properties: { 'vfs.sftp.proxyCommand': 'x' } }));
    expect(log).toContain('The variable vfs.sftp.proxyCommand is not supported.');
  });

  test('runs child files from the server, over one session', async () => {
    const here = '${Internal.Entry.Current.Directory}';
    const server = await sftpFiles({
      'etl/child.kjb': kjb([{ name: 'load', type: 'TRANS', filename: 'load.ktr' }]),
      'etl/load.ktr': ktr([rows('1'), writer(`${here}/out`)]),
    });
    const logged = { set_logfile: true, logfile: '${URL}/job', logext: 'log', loglevel: 'Basic' };
    await passed(runEntries(server, [{ name: 'child', type: 'JOB', filename: '${URL}/etl/child.kjb', ...logged }]));
    expect(server.files()).toMatchObject({ 'etl/out': '1\n', 'job.log': expect.stringContaining('load') });
    expect(server.relay.counts.connections).toBe(1);
  });

  test('serves the steps whose libraries need a local file', async () => {
    const xsl = (body) =>
      `<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform">${body}</x:stylesheet>`;
    const xsd = (body) => `<schema xmlns="http://www.w3.org/2001/XMLSchema">${body}</schema>`;
    const server = await sftpFiles({
      'main.xsl': xsl('<x:include href="part.xsl"/><x:output method="text"/>'),
      'part.xsl': xsl('<x:template match="n">n=<x:value-of select="."/></x:template>'),
      'main.xsd': xsd('<include schemaLocation="part.xsd"/>'),
      'part.xsd': xsd('<element name="n" type="int"/>'),
      abc: 'abc',
    });
    const steps = [
      grid(
        'rows',
        ['xml', 'file'],
        [
          ['<n>7</n>', '${URL}/abc'],
          ['<n>x</n>', '${URL}/missing'],
        ],
      ),
      { name: 'xslt', type: 'XSLT', xslfilename: '${URL}/main.xsl', fieldname: 'xml', resultfieldname: 'text' },
      {
        name: 'xsd',
        type: 'XSDValidator',
        xdsfilename: '${URL}/main.xsd',
        xmlstream: 'xml',
        resultfieldname: 'ok',
        xsdsource: 'filename',
      },
      { name: 'md5', type: 'Calculator', calculation: { field_name: 'md5', calc_type: 'MD5', field_a: 'file' } },
    ];
    expect((await passed(runSteps(server, steps))).rows.md5.map((row) => row.slice(2))).toEqual([
      ['n=7', true, '900150983cd24fb0d6963f7d28e17f72'],
      ['n=x', false, null],
    ]);
  });

  test("serves the file functions of scripts, and Kettle's own class for files", async () => {
    const server = await sftpFiles({ a: 'abc', old: '' });
    const jsScript_script = `var at = getVariable('URL', '') + '/';
      var seen = [fileExists(at + 'a'), fileExists(at + 'no'), getFileSize(at + 'a'), getShortFilename(at + 'a'),
        org.pentaho.di.core.vfs.KettleVFS.getTextFileContent(at + 'a', 'UTF-8')].join();
      copyFile(at + 'a', at + 'd/b', false); moveFile(at + 'a', at + 'c', false); deleteFile(at + 'old');`;
    const script = {
      ...{ name: 'js', type: 'ScriptValueMod', fields: { field: { name: 'seen', type: 'String' } } },
      jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: 'main', jsScript_script } },
    };
    expect((await passed(runSteps(server, [rows('1'), script]))).rows.js).toEqual([['1', 'true,false,3,a,abc']]);
    expect(server.files()).toEqual({ c: 'abc', 'd/b': 'abc' });
  });

  test.each([
    'formats/excel-writer-appends-to-sheet',
    'formats/xml-output-split-every',
    'jobs/folders-compare',
    'jobs/zip-file-append',
    'nested/mapping-two-inputs',
    'nested/meta-inject-csv-input',
    'text/text-file-input-ignore-errors',
    'text/text-file-output-gzip-round-trip',
  ])('gives the recorded results of %s when all its files are there', async (name) => {
    const { url, root, relay } = await sftpFiles();
    const recorded = allCases.find((each) => each.name === name);
    const actual = await runCase({ ...recorded, origin: url.replace(root, '') });
    expect([...differences(recorded.readExpected(), actual, recorded.spec)], actual.log).toEqual([]);
    expect(relay.counts.connections).toBeGreaterThan(1);
  });

  test('packs and unpacks a zip file there, and reads inside archives', async () => {
    const folder = scratch({ 'in/a.csv': '1\n' });
    const tgz = execFileSync('tar', ['-czf', '-', '-C', folder, 'in']);
    const server = await sftpFiles({ 'in/a.csv': '1\n', 'a.gz': gzipSync('1\n'), 'a.tgz': tgz });
    const entries = [
      { name: 'zip', type: 'ZIP_FILE', zipfilename: '${URL}/a.zip', sourcedirectory: '${URL}/in' },
      { name: 'unzip', type: 'UNZIP', zipfilename: '${URL}/a.zip', targetdirectory: '${URL}/out', createfolder: true },
    ];
    await passed(runEntries(server, entries));
    expect(server.files()['out/a.csv']).toBe('1\n');
    for (const name of ['zip:${URL}/a.zip!/a.csv', 'gz:${URL}/a.gz!/a', 'tgz:${URL}/a.tgz!/in/a.csv'])
      expect(await linesIn(server, name)).toEqual(['1']);
  });
});

// The FTP client does the first when its reader is slow, which no server can be made to show reliably.
test('a download drops what a failed transfer passes on late, and goes on after one that ends early', async () => {
  const facts = { kind: 'file', size: 6, modified: 1 };
  let writeLate;
  const store = {
    stat: async () => facts,
    async read(_, { start }, write) {
      await writeLate?.(Buffer.from('cd'));
      await write(Buffer.from('abcdef'.slice(start, start + 2)));
      if (start > 0) return;
      writeLate = write;
      throw new PassingError('Cut.');
    },
  };
  const scope = { signal: new AbortController().signal, warn: () => undefined };
  expect(await text(download({ store, path: '/a', url: 'a', facts }, scope))).toBe('abcdef');
});

test('ftps: needs a trusted certificate', async () => {
  const { tls, trusted } = certificate();
  const { port, root } = await ftpServer({ a: '1\n' }, { tls });
  const server = { url: `ftps://${USER}:${PASSWORD}@${HOST}:${port}`, properties: {} };
  expect(await failure(runSteps(server, [reader('${URL}/a')]))).toContain('self-signed');
  await passed(runSteps(server, [reader('${URL}/a'), writer('${URL}/b')], { properties: trusted }));
  expect(filesUnder(root)).toEqual({ a: '1\n', b: '1\n' });
});

describe('http:', () => {
  const big = numberedLines(8000);
  const copy = [reader('${URL}/big'), writer('${DIR}/copy')];

  async function serve(answer) {
    const { port, requests } = await webServer(answer);
    const relay = await relayTo(port);
    return { url: `http://${HOST}:${relay.port}`, relay, requests, properties: {} };
  }

  test.each([
    ['a range', true],
    ['the whole file again', false],
  ])('goes on after a cut, with %s', async (_, hasRanges) => {
    const server = await serve(({ headers }, response) => {
      const start = hasRanges ? Number(/\d+/.exec(headers.range)?.[0] ?? 0) : 0;
      const range = start ? { 'Content-Range': `bytes ${start}-${big.length - 1}/${big.length}` } : {};
      response.writeHead(start ? 206 : 200, { ETag: '"1"', 'Content-Length': big.length - start, ...range });
      response.end(big.slice(start));
    });
    server.relay.cutAfter('received', 300_000);
    sameText(filesUnder((await passed(runSteps(server, copy))).folder).copy, big);
    expect(server.relay.counts.cuts).toBe(1);
  });

  test.each([
    ['has changed', (cuts) => ({ ETag: `"${cuts}"` }), 'It changed while it was being read.'],
    ['may have changed', () => ({}), 'does not tell whether the file is still the same'],
  ])('fails after a cut if the file %s', async (_, headersAfter, message) => {
    const server = await serve((__, response) =>
      response.writeHead(200, headersAfter(server.relay.counts.cuts)).end(big),
    );
    server.relay.cutAfter('received', 300_000);
    const folder = scratch();
    expect(await failure(runSteps(server, copy, { folder }))).toContain(message);
    expect(filesUnder(folder).copy).toBeUndefined();
  });

  test('waits for a busy server, logs in, and keeps the query of a URL that allows only GET', async () => {
    const server = await serve(({ method, headers }, response) => {
      if (server.requests.length === 1) response.statusCode = 503;
      else if (headers.authorization !== `Basic ${btoa('ann:WontUBee9')}`)
        response.writeHead(401, { 'WWW-Authenticate': 'Basic' });
      else if (method !== 'GET') response.statusCode = 405;
      response.end('1\n');
    });
    const url = (password) => `${server.url.replace('//', `//ann:${password}@`)}/a%2Fb.csv?at=x//y`;
    // The example of an encrypted password in the manual of Commons VFS.
    expect(await linesIn(server, url('{D7B82198B272F5C93790FEB38A73C7B8}'))).toEqual(['1']);
    expect(server.requests.at(-1).url).toBe('/a%2Fb.csv?at=x//y');
    expect(await failure(runSteps(server, [reader(url('wrong-word'))]))).toContain('the status 401');
  });

  test('gives up after SAMOVAR_NETWORK_RETRIES, and writes nothing', async () => {
    const server = await serve(({ url }, response) => response.writeHead(url === '/big' ? 503 : 404).end());
    const log = await failure(runSteps(server, copy, { properties: { SAMOVAR_NETWORK_RETRIES: '1' } }));
    expect([log.split('Trying again').length - 1, log.includes('status 503')]).toEqual([1, true]);
    expect(await failure(runSteps(server, [rows('1'), writer('${URL}/a')]))).toContain('can only be read');
  });

  test('a stop ends the wait for a silent server', async () => {
    const stop = new AbortController();
    const server = await serve(() => stop.abort());
    expect((await runSteps(server, copy, { signal: stop.signal })).result.stopped).toBe(true);
    await vi.waitFor(() => expect(server.relay.open.size).toBe(0));
  });
});

describe('the commands', () => {
  async function project(more = {}) {
    const server = await sftpFiles({ in: '1\n' });
    const steps = [reader(`${server.url}/in`), writer(`${server.url}/out`)];
    const cwd = scratch({ 'a.ktr': ktr(steps), 'local/in': '2\n', ...more });
    return { server, cwd, samovar: (...words) => command('samovar', words, { cwd }) };
  }

  test('check connects to nothing, and preview only reads', async () => {
    const { server, samovar } = await project();
    expect([(await samovar('check', 'a.ktr')).code, server.relay.counts.connections]).toEqual([0, 0]);
    expect((await samovar('preview', 'a.ktr', '--step', 'out')).stdout).toContain('1');
    expect(server.files()).toEqual({ in: '1\n' });
  });

  test('a test reads only if it may use the network, and never writes', async () => {
    const tests = (allows) =>
      `file: a.ktr\nrecord: [${allows ? '' : 'out'}]\nallow: { network: ${allows} }\nexpect: { rows: { in: [['1']] } }\n`;
    const { server, samovar } = await project({ 'no.test.yaml': tests(false), 'yes.test.yaml': tests(true) });
    expect((await samovar('test', 'no.test.yaml')).stdout).toContain('use the network');
    expect(server.relay.counts.connections).toBe(0);
    expect((await samovar('test', 'yes.test.yaml')).stdout).toContain('A preview or test may not change');
    expect(server.files()).toEqual({ in: '1\n' });
  });

  test('run and pan take a file that is on a server, and show no password', async () => {
    const { server, cwd, samovar } = await project();
    const copy = ktr([reader('${Internal.Entry.Current.Directory}/in'), writer('copy', { append: true })]);
    fs.writeFileSync(`${server.root}/b.ktr`, copy);
    const runs = [
      await samovar('run', `${server.url}/b.ktr`, '--json', '--report', 'report.html'),
      await command('pan', [`-file=${server.url}/b.ktr`, '-level=Detailed'], { cwd }),
    ];
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
    expect(filesUnder(cwd).copy).toBe('1\n1\n');
    expect(JSON.stringify(runs) + filesUnder(cwd)['report.html']).not.toContain(PASSWORD);
  });

  test('a signal leaves no draft on the server', async () => {
    const server = await sftpFiles();
    const endless = {
      name: 'rows',
      type: 'RowGenerator',
      limit: 1e12,
      fields: { field: { name: 'a', type: 'String', nullif: 'x' } },
    };
    const cwd = scratch({ 'a.ktr': ktr([endless, writer(`${server.url}/out`)]) });
    const { child, done } = start('samovar', ['run', 'a.ktr'], { cwd, env: { SAMOVAR_UPLOAD_PART_MB: '0.1' } });
    const hasRows = (name) => fs.statSync(`${server.root}/${name}`, { throwIfNoEntry: false })?.size > 0;
    await expect.poll(() => fs.readdirSync(server.root).some(hasRows), { timeout: 30_000 }).toBe(true);
    child.kill('SIGTERM');
    expect([(await done).code, server.files()]).toEqual([143, {}]);
  });

  test('--map-path sends a URL to a local folder, whatever its login', async () => {
    const { server, cwd, samovar } = await project();
    const { code } = await samovar('run', 'a.ktr', '--map-path', `${server.url.replace(/\/\/.*@/, '//')}=local`);
    expect([code, filesUnder(`${cwd}/local`), server.relay.counts.connections]).toEqual([
      0,
      { in: '2\n', out: '2\n' },
      0,
    ]);
  });
});
