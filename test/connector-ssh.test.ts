import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { preview } from '../src/tools/preview.js';
import { grid, ktr, rejecting, scratch } from './support/files.js';
import { HOST, httpProxy, PASSWORD, sftpServer, USER } from './support/network-servers.js';
import { relay } from './support/relay.js';
import { run } from './support/run.js';

const ssh = (port, settings) => ({
  name: 'ssh',
  type: 'SSH',
  servername: HOST,
  port,
  userName: USER,
  password: PASSWORD,
  stdOutFieldName: 'out',
  stdErrFieldName: 'failed',
  ...settings,
});

test('a command gives its output and then its error output, with a key and through a proxy', async () => {
  const [{ port, userKey }, proxy] = [await sftpServer(), await httpProxy()];
  const key = { password: '', usePrivateKey: true, keyFileName: '${DIR}/key' };
  const through = { proxyHost: HOST, proxyPort: proxy.port, proxyUsername: USER, proxyPassword: PASSWORD };
  const step = ssh(port, { ...key, ...through, command: "cat; printf 'a\\r\\né\\n'; echo oops >&2; exit 3" });
  const { rows } = await run(ktr([step]), { folder: scratch({ key: userKey }) });
  expect(rows.ssh).toEqual([['a\néoops', true]]);
  expect(proxy.passed).toHaveLength(1);
});

test('each row runs its command, and one without a command is rejected', async () => {
  const { port } = await sftpServer();
  const commands = grid('in', ['command'], [['seq 30000'], [null], ['true']]);
  const step = ssh(port, { dynamicCommandField: true, commandfieldname: 'command' });
  const { rows } = await run(ktr([commands, step, { name: 'bad', type: 'Dummy' }], rejecting('ssh')));
  expect(rows.ssh.map(([, out, failed]) => [out?.split('\n').at(-1) || '', failed])).toEqual([
    ['30000', false],
    ['', false],
  ]);
  expect(rows.bad).toEqual([[null, 'The command is empty.', 'SSH001']]);
});

test('a wrong password, a cut connection and a stop all end the step without a row', async () => {
  const { port } = await sftpServer();
  const refused = await run(ktr([ssh(port, { password: 'open-wrongly', command: 'true' })]));
  expect(refused.log).toContain('Could not log in');
  expect(refused.log).not.toContain('wrongly');

  const cutting = await relay(port, ({ bytes }) => bytes > 20_000 && 'cut');
  const cut = await run(ktr([ssh(cutting.port, { command: 'seq 100000' })]));
  expect([cut.ok, cut.rows.ssh]).toEqual([false, []]);

  const stop = new AbortController();
  const stopping = await relay(port, ({ bytes }) => void (bytes > 20_000 && stop.abort()));
  const stopped = await run(ktr([ssh(stopping.port, { command: 'seq 100000; exec sleep 50' })]), {
    signal: stop.signal,
  });
  expect([stopped.result.stopped, stopped.rows.ssh]).toEqual([true, []]);
});

test('output that is not valid text fails the step if it is kept', async () => {
  const step = ssh((await sftpServer()).port, { command: "printf 'caf\\351'" });
  const { log } = await run(ktr([step, { name: 'write', type: 'TextFileOutput', file: { name: '${DIR}/out' } }]));
  expect(log).toContain('Field "out": The text is not valid UTF-8');
});

test('a preview runs no command', async () => {
  const { port, root } = await sftpServer();
  const folder = scratch({ 'a.ktr': ktr([ssh(port, { command: 'touch ran' })]) });
  await preview(path.join(folder, 'a.ktr'), 'ssh', { limit: 1 });
  expect(existsSync(path.join(root, 'ran'))).toBe(false);
});
