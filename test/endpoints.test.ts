import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { run } from '../src/index.js';
import { runTest } from '../src/tools/test/run-test.js';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { HOST, mailServer, webServer } from './support/network-servers.js';
import { command } from './support/run.js';
import { samovar } from './support/tasks.js';

/** A job that calls a "live" web server and mails through a "live" mail server, and the servers that stand in for those. */
async function setting(files = {}) {
  const [live, other, liveMail, otherMail] = await Promise.all([webServer(), webServer(), mailServer(), mailServer()]);
  const call = {
    name: 'call',
    type: 'HTTP',
    url: `${live.url}/v1/orders?day=1`,
    targetfilename: '${Internal.Entry.Current.Directory}/out',
  };
  const mail = {
    name: 'mail',
    type: 'MAIL',
    server: HOST,
    port: liveMail.port,
    replyto: 'etl@a.test',
    destination: 'bob@a.test',
  };
  const hops = [
    ['Start', 'call', 'always'],
    ['call', 'mail', 'always'],
  ];
  const cwd = scratch({ 'a.kjb': kjb([call, mail], { hops }), ...files });
  const counts = () =>
    [live.requests, other.requests, liveMail.messages, otherMail.messages].map(({ length }) => length);
  return { live, other, cwd, counts, file: path.join(cwd, 'a.kjb'), smtp: `smtp://${HOST}:${otherMail.port}` };
}

describe('an endpoint', () => {
  test('takes the requests under its URL, and the most specific one wins', async () => {
    const { live, other, file, smtp, counts } = await setting();
    const endpoints = {
      http: 'unchanged',
      [`${live.url}/v1`]: `${other.url}/mock/`,
      [`${live.url}/v1/ord`]: live.url,
      mail: smtp,
    };
    expect((await run(file, { endpoints })).ok).toBe(true);
    expect([other.requests[0].url, counts()]).toEqual(['/mock/orders?day=1', [0, 1, 0, 1]]);
  });

  test('that is misspelt stops the run, whatever hop follows', async () => {
    const { live, other, file, smtp, counts } = await setting();
    const report = await run(file, { endpoints: { [`${live.url}/v2`]: other.url, mail: smtp } });
    expect([report.ok, report.failure.message, counts()]).toEqual([
      false,
      expect.stringContaining('none covers it'),
      [0, 0, 0, 0],
    ]);
  });

  test.each([
    [{ htp: 'http://127.0.0.1:1' }, 'An endpoint is named'],
    [{ mail: 'http://127.0.0.1:1' }, 'Write it as smtp://'],
    [{ http: '' }, 'Write it as http'],
    [{ http: 'http://127.0.0.1:${PORT}' }, 'PORT is not set'],
  ])('%j is refused before anything runs', async (endpoints, message) => {
    const { file, counts } = await setting();
    await expect(run(file, { endpoints })).rejects.toThrow(message);
    expect(counts()).toEqual([0, 0, 0, 0]);
  });

  test('of samovar.yaml and of the command line applies to a task and to kitchen', async () => {
    const yaml = "endpoint: { mail: '${env:MAIL}' }\ntasks: { a: { file: a.kjb } }";
    const { other, cwd, smtp, counts } = await setting({ 'samovar.yaml': yaml });
    const options = { cwd, env: { MAIL: smtp } };
    await Promise.all([
      command('samovar', ['run', 'a', '--endpoint', `http=${other.url}`], options),
      command('kitchen', ['-file=a.kjb', `-endpoint=http=${other.url}`], options),
    ]);
    expect(counts()).toEqual([0, 2, 0, 2]);
  });

  test('holds after a redirect, and for a document that a step downloads', async () => {
    const live = await webServer();
    const other = await webServer(({ url }, response) =>
      url === '/first' ? response.writeHead(302, { location: `${live.url}/second` }).end() : response.end('{"a":"x"}'),
    );
    const fields = { field: { name: 'a', path: '$.a', type: 'String' } };
    const read = { name: 'read', type: 'JsonInput', IsInFields: true, readurl: true, valueField: 'url', fields };
    const cwd = scratch({ 'a.ktr': ktr([grid('in', ['url'], [[`${live.url}/first`]]), read]) });
    const { stdout } = await samovar(cwd, 'test', '--init', 'a.ktr', '--endpoint', `http=${other.url}`);
    expect(stdout).toMatch(/1 passed/);
    expect(contentOf(cwd, 'a.test.yaml')).toMatch(/first, x]/);
    expect([live.requests, other.requests.map(({ url }) => url)]).toEqual([[], ['/first', '/second']]);
  });

  test('lets a test use that server, and no other', async () => {
    const { other, cwd, smtp, counts } = await setting({
      'a.test.yaml': "file: a.kjb\nendpoints: { http: '${WEB}', mail: '${MAIL}' }\nexpect: { files: { out: ok } }",
      'b.test.yaml': "file: a.kjb\nendpoints: { mail: '${MAIL}' }\nexpect: { failure: true }",
      'c.test.yaml': 'file: a.kjb\nendpoints: { http: unchanged }\nexpect: { failure: true }',
    });
    const options = { timeoutSeconds: 30, coverage: new Map(), variables: { WEB: other.url, MAIL: smtp } };
    const problemsOf = async (name) => (await runTest(path.join(cwd, `${name}.test.yaml`), options)).problems.join();
    expect(await problemsOf('a')).toBe('');
    expect(await problemsOf('b')).toContain('none covers it');
    expect(await problemsOf('c')).toContain('may not leave');
    expect(counts()).toEqual([0, 1, 0, 1]);
  });
});
