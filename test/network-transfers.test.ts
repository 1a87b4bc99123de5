import { createHmac, randomBytes } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineEnds } from '../src/io/network/ftp.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import {
  certificate,
  ftpServer,
  HOST,
  httpProxy,
  PASSWORD,
  publicKeyOf,
  sftpServer,
  socksProxy,
  sshKey,
  USER,
} from './support/network-servers.js';
import { run } from './support/run.js';

const transfer = (type, { login }, settings, { properties = {}, ...options } = {}) =>
  run(kjb([{ name: 'transfer', type, ...login, ...settings }]), {
    ...options,
    properties: { 'user.home': scratch(), ...properties },
  });
const tree = (folder) => readdirSync(folder, { recursive: true }).sort();
const large = randomBytes(300_000);

test('SFTP fetches the matching files, then removes them', async () => {
  const server = await sftpServer({ 'out/a.csv': large, 'out/empty.csv': '', 'out/b.txt': '', 'out/dir.csv/c': '' });
  const target = `${scratch()}/new`;
  const settings = {
    sftpdirectory: 'out',
    targetdirectory: target,
    createtargetfolder: true,
    wildcard: '.*csv',
    remove: true,
  };
  const { result } = await transfer('SFTP', server, { ...settings, compression: 'zlib' });
  expect([result.ok, result.filesRetrieved, result.files.size]).toEqual([true, 2, 2]);
  expect(readFileSync(`${target}/a.csv`).equals(large)).toBe(true);
  expect(readdirSync(`${server.root}/out`)).toEqual(['b.txt', 'dir.csv']);
});

test.each(['failure', 'stop', 'silence'])('a download that ends in a %s changes neither side', async (ending) => {
  const stop = new AbortController();
  function intercept(kind, handle, offset) {
    if (kind !== 'READ' || offset < 100_000) return;
    if (ending === 'failure') throw new Error('Bad disk');
    if (ending === 'stop') stop.abort();
    return 'ignore';
  }
  const [server, target] = [await sftpServer({ a: large }, { intercept }), scratch({ a: 'old' })];
  const options = { signal: stop.signal, properties: ending === 'silence' ? { SAMOVAR_NETWORK_TIMEOUT: '0.5' } : {} };
  expect((await transfer('SFTP', server, { targetdirectory: target, remove: true }, options)).ok).toBe(false);
  expect([tree(target), readFileSync(`${target}/a`, 'utf8'), tree(server.root)]).toEqual([['a'], 'old', ['a']]);
});

test("a server's file name cannot lead out of the target folder", async () => {
  const [server, folder] = [await sftpServer({}, { alsoLists: ['../escaped'] }), scratch({ 'in/a': '' })];
  const { log } = await transfer('SFTP', server, { targetdirectory: `${folder}/in` });
  expect([log, tree(folder)]).toEqual([expect.stringContaining('not a plain file name'), ['in', 'in/a']]);
});

test('a host key is held against known_hosts', async () => {
  const server = await sftpServer();
  const name = `[${HOST}]:${server.port}`;
  const hashed = `|1|${btoa('salt')}|${createHmac('sha1', 'salt').update(name).digest('base64')}`;
  const home = (host, key) => scratch({ '.ssh/known_hosts': `${host} ecdsa-sha2-nistp256 ${publicKeyOf(key)}\n` });
  const connect = (properties) => transfer('SFTP', server, { targetdirectory: scratch() }, { properties });
  const strictly = (folder) => connect({ SAMOVAR_KNOWN_HOSTS: `${folder}/.ssh/known_hosts` });
  expect((await connect({ 'user.home': home(name, sshKey()) })).log).toContain('differs from the one in');
  expect((await strictly(home('other', server.hostKey))).log).toContain('is not in');
  expect((await strictly(home(hashed, server.hostKey))).ok).toBe(true);
});

test('SFTP logs in by key, and through either kind of proxy', async () => {
  const [server, web, socks] = [await sftpServer({ a: 'one' }), await httpProxy(), await socksProxy()];
  const get = (settings) => transfer('SFTP', server, { targetdirectory: scratch(), ...settings });
  expect((await get({ password: 'mistaken' })).log).toContain('authentication methods failed');
  const key = { password: '', usekeyfilename: true, keyfilename: `${scratch({ key: server.userKey })}/key` };
  const byWeb = {
    proxyType: 'HTTP',
    proxyHost: HOST,
    proxyPort: web.port,
    proxyUsername: USER,
    proxyPassword: PASSWORD,
  };
  for (const settings of [key, byWeb, { proxyType: 'SOCKS5', proxyHost: HOST, proxyPort: socks.port }])
    expect((await get(settings)).result.filesRetrieved).toBe(1);
  expect([web.passed.length, socks.sockets.length]).toEqual([1, 1]);
});

test('SFTPPUT moves a file away only once the server has confirmed it', async () => {
  const folder = scratch({ 'out/a.csv': large, 'out/b.txt': '' });
  const settings = {
    ...{ localdirectory: `${folder}/out`, wildcard: '.*csv', sftpdirectory: 'x/y', createRemoteFolder: true },
    ...{ aftersftpput: 'move', destinationfolder: `${folder}/sent`, createdestinationfolder: true },
  };
  const full = await sftpServer(
    {},
    {
      intercept(kind) {
        if (kind === 'CLOSE') throw new Error('Disk full');
      },
    },
  );
  expect([(await transfer('SFTPPUT', full, settings)).ok, tree(`${folder}/sent`)]).toEqual([false, []]);
  const server = await sftpServer();
  expect((await transfer('SFTPPUT', server, settings)).ok).toBe(true);
  expect(readFileSync(`${server.root}/x/y/a.csv`).equals(large)).toBe(true);
  expect(tree(folder)).toEqual(['out', 'out/b.txt', 'sent', 'sent/a.csv']);
});

test.each([
  ['SFTPPUT', sftpServer],
  ['FTP_PUT', ftpServer],
])('%s replaces a file, and leaves no draft', async (type, start) => {
  const [server, source] = [await start({ a: 'old' }), scratch({ a: large, b: '' })];
  chmodSync(`${server.root}/a`, 0o600);
  const { ok, log } = await transfer(type, server, { localdirectory: source, binary: true });
  expect([ok, tree(server.root), readFileSync(`${server.root}/a`).equals(large)]).toEqual([true, ['a', 'b'], true]);
  expect(log).not.toContain('straight');
  if (type === 'SFTPPUT') expect(statSync(`${server.root}/a`).mode & 0o777).toBe(0o600);
});

test("an upload that fails half-way leaves the server's file as it was", async () => {
  function intercept(kind, handle, offset) {
    if (kind === 'WRITE' && offset > 100_000) throw new Error('Disk full');
  }
  const server = await sftpServer({ a: 'old' }, { intercept });
  const { ok } = await transfer('SFTPPUT', server, { localdirectory: scratch({ a: large }) });
  expect([ok, tree(server.root), readFileSync(`${server.root}/a`, 'utf8')]).toEqual([false, ['a'], 'old']);
});

test.each([
  ['N', 1],
  ['Y', 0],
])('a server that forbids renaming gets each file once, with SAMOVAR_UPLOAD_IN_PLACE=%s', async (value, renames) => {
  const seen = { RENAME: 0, WRITE: 0 };
  function intercept(kind) {
    if (kind in seen) seen[kind]++;
    if (kind === 'RENAME') throw new Error('Forbidden');
  }
  const [server, properties] = [await sftpServer({}, { intercept }), { SAMOVAR_UPLOAD_IN_PLACE: value }];
  const { ok } = await transfer('SFTPPUT', server, { localdirectory: scratch({ a: '1', b: '2' }) }, { properties });
  expect([ok, tree(server.root), seen]).toEqual([true, ['a', 'b'], { RENAME: renames, WRITE: 2 }]);
});

test('the SFTPPut step uploads files or content', async () => {
  const [server, folder] = [await sftpServer(), scratch({ a: 'one', b: 'two' })];
  const fields = { sourceFileFieldName: 'source', remoteDirectoryFieldName: 'folder', remoteFilenameFieldName: 'name' };
  const put = (rows, settings) =>
    run(
      ktr([
        grid('in', ['source', 'folder', 'name'], rows),
        { name: 'put', type: 'SFTPPut', ...server.login, ...fields, ...settings },
      ]),
      { properties: { 'user.home': scratch() } },
    );
  await put(
    [
      [`${folder}/a`, 'in'],
      [`${folder}/b`, 'in'],
    ],
    { createRemoteFolder: true, aftersftpput: 'delete' },
  );
  const { log } = await put(
    [
      ['three', 'in', 'c'],
      ['four', 'in', '../d'],
    ],
    { inputIsStream: true },
  );
  expect([tree(server.root), tree(folder)]).toEqual([['in', 'in/a', 'in/b', 'in/c'], []]);
  expect([readFileSync(`${server.root}/in/c`, 'utf8'), log]).toEqual(['three', expect.stringContaining('not a plain')]);
});

test('FTP fetches new files as text, and moves them on the server', async () => {
  const [server, target] = [
    await ftpServer({ 'out/é.csv': 'a\r\nb\r\n', 'out/old.csv': 'new' }),
    scratch({ 'old.csv': 'old' }),
  ];
  const settings = { ftpdirectory: 'out', targetdirectory: target, only_new: true, control_encoding: 'UTF-8' };
  const { result } = await transfer('FTP', server, {
    ...settings,
    movefiles: true,
    movetodirectory: 'done',
    createmovefolder: true,
  });
  expect([result.ok, result.filesRetrieved]).toEqual([true, 1]);
  expect(tree(target).map((name) => readFileSync(`${target}/${name}`, 'utf8'))).toEqual(['old', 'a\nb\n']);
  expect(tree(`${server.root}/out`)).toEqual(['done', 'done/é.csv', 'old.csv']);
  expect((await transfer('FTP', server, { ...settings, ifFileExists: 'ifFileExistsFail' })).log).toContain(
    'exists already',
  );
});

test('FTP goes through a SOCKS proxy or an FTP one', async () => {
  const [server, socks] = [await ftpServer({ a: 'old' }), await socksProxy()];
  const source = scratch({ a: 'new', b: large });
  const bySocks = { socksproxy_host: HOST, socksproxy_port: socks.port };
  await transfer('FTP_PUT', server, { localDirectory: source, binary: true, only_new: true, remove: true, ...bySocks });
  expect([tree(source), readFileSync(`${server.root}/b`).equals(large), socks.sockets.length]).toEqual([
    ['a'],
    true,
    4,
  ]);
  await transfer('FTP', server, {
    targetdirectory: scratch(),
    proxy_host: HOST,
    proxy_port: server.port,
    wildcard: 'a',
  });
  expect(server.users).toEqual([USER, `${USER}@${HOST}`]);
});

test.each([
  ['AUTH_TLS_FTP_CONNECTION', 'ftp'],
  ['IMPLICIT_TLS_WITH_CRYPTED_DATA_FTP_CONNECTION', 'ftps'],
])('FTPS puts and gets by %s, if the certificate is trusted', async (connection_type, scheme) => {
  const { tls, trusted: properties } = certificate();
  const [server, target] = [await ftpServer({}, { tls, scheme }), scratch()];
  const put = { connection_type, localDirectory: scratch({ 'a.bin': large }) };
  expect([(await transfer('FTPS_PUT', server, put)).log, server.users]).toEqual([
    expect.stringMatching(/self.signed/),
    [],
  ]);
  expect((await transfer('FTPS_PUT', server, put, { properties })).result.counters.output).toBe(1);
  const stamp = { SpecifyFormat: true, date_time_format: "'_x'", AddDateBeforeExtension: true };
  await transfer(
    'FTPS_GET',
    server,
    { connection_type, targetdirectory: target, remove: true, ...stamp },
    { properties },
  );
  expect([readFileSync(`${target}/a_x.bin`).equals(large), tree(server.root)]).toEqual([true, []]);
});

test.each([
  ['FTP', ftpServer],
  ['SFTP', sftpServer],
])('FTP_DELETE by %s deletes only what a wildcard matches', async (protocol, start) => {
  const server = await start({ 'a.tmp': '', 'b.csv': '' });
  for (const wildcard of ['', '.*tmp'])
    expect((await transfer('FTP_DELETE', server, { protocol, port: server.port, wildcard })).ok).toBe(true);
  expect(tree(server.root)).toEqual(['b.csv']);
});

test('FTP_DELETE asks its success condition only after an error', async () => {
  const server = await ftpServer({ 'a.tmp': '' });
  const rule = { success_condition: 'success_when_at_least', nr_limit_success: 5 };
  expect((await transfer('FTP_DELETE', server, { protocol: 'FTP', wildcard: '.*', ...rule })).ok).toBe(true);
});

test('ASCII mode changes the line ends of text, and leaves a binary file as it is', async () => {
  const files = { 'a.zip': 'PK\0\r\n\n', 'b.txt': 'x\r\ny\n', 'c.txt': '' };
  const [server, target] = [await ftpServer(), scratch()];
  const contents = (folder) => Object.keys(files).map((name) => readFileSync(`${folder}/${name}`, 'latin1'));
  await transfer('FTP_PUT', server, { localDirectory: scratch(files) });
  expect(contents(server.root)).toEqual([files['a.zip'], 'x\r\ny\r\n', '']);
  await transfer('FTP', server, { targetdirectory: target });
  expect(contents(target)).toEqual([files['a.zip'], 'x\ny\n', '']);
});

test('a failure to log in fails the SFTPPut step, even with an error hop', async () => {
  const fields = { sourceFileFieldName: 'v', remoteDirectoryFieldName: 'v' };
  const put = { name: 'put', type: 'SFTPPut', ...(await sftpServer()).login, password: 'wrong', ...fields };
  const error = { source_step: 'put', target_step: 'bad', is_enabled: true };
  const steps = [grid('in', ['v'], [['a']]), put, { name: 'bad', type: 'Dummy' }];
  const { ok, log } = await run(ktr(steps, { step_error_handling: { error } }), {
    properties: { 'user.home': scratch() },
  });
  expect([ok, log]).toEqual([false, expect.stringContaining('Could not log in')]);
});

test('line ends change alike wherever a text is cut', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', '\r', '\n') }));
  const property = fc.property(chunks, fc.constantFrom('\n', '\r\n'), (parts, ending) => {
    const convert = lineEnds(ending);
    const converted = parts.map((part) => convert(Buffer.from(part))).join('') + convert();
    expect(converted).toBe(parts.join('').replace(/\r?\n/g, ending));
  });
  fc.assert(property, { seed: 1 });
});
