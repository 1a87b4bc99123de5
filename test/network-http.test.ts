import { createHash, X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { certificate, HOST, httpProxy, PASSWORD, USER, webServer } from './support/network-servers.js';
import { run } from './support/run.js';

const result = { name: 'body', code: 'status' };
const login = { httpLogin: USER, httpPassword: PASSWORD };
const basic = `Basic ${btoa(`${USER}:${PASSWORD}`)}`;
const call = (type, settings, values = ['a'], options = {}) =>
  run(
    ktr([
      grid(
        'in',
        ['v'],
        values.map((value) => [value]),
      ),
      { name: 'call', type, result, ...settings },
    ]),
    options,
  );
const fetchTo = (settings, options = {}) =>
  run(kjb([{ name: 'get', type: 'HTTP', targetfilename: '${DIR}/out', ...settings }]), options);

test('Rest sends parameters, headers and a body, over one connection', async () => {
  const server = await webServer((_, response) => response.writeHead(418, { 'X-Tea': ['a/b', 'c'] }).end('thé'));
  const pair = (name) => ({ field: 'v', name });
  const { rows } = await call(
    'Rest',
    {
      ...{ url: `${server.url}/p?x=1`, method: 'PUT', applicationType: 'JSON', bodyField: 'v', ...login },
      ...{ headers: { header: pair('X-V') }, parameters: { parameter: pair('q') } },
      matrixParameters: { matrixParameter: pair('m') },
      result: { ...result, response_time: 'time', response_header: 'headers' },
    },
    ['é &;/', 'b'],
  );
  expect(server.requests[0]).toMatchObject({
    method: 'PUT',
    url: '/p;m=%C3%A9%20%26%3B%2F?x=1&q=%C3%A9%20%26%3B%2F',
    body: 'Ã© &;/',
    headers: { 'content-type': 'application/json', 'x-v': 'é &;/', authorization: basic },
  });
  expect(rows.call[1].slice(0, 3)).toEqual(['b', 'thé', '418']);
  expect(rows.call[1][4]).toContain('"X-Tea":["a\\/b","c"]');
  expect(server.sockets).toHaveLength(1);
});

test('Rest takes its method from a field, and fails on an unknown one', async () => {
  const { url, requests } = await webServer();
  const settings = { url, method: 'GET', dynamicMethod: true, methodFieldName: 'v', bodyField: 'v' };
  const { ok, log } = await call('Rest', settings, ['HEAD', 'PATCH', 'DELETE', 'BREW']);
  expect(requests.map(({ method, body }) => `${method} ${body}`)).toEqual(['HEAD ', 'PATCH PATCH', 'DELETE ']);
  expect([ok, log]).toEqual([false, expect.stringContaining('"BREW" is not a known HTTP method')]);
});

test('HTTP decodes by the stated charset, or else its own, after decompressing', async () => {
  const { url, requests } = await webServer((request, response) => {
    if (request.url.endsWith('stated')) response.setHeader('Content-Type', 'text/plain; charset=ISO-8859-1');
    response.setHeader('Content-Encoding', 'gzip').end(gzipSync(Buffer.from([0xe9])));
  });
  const lookup = { arg: { name: 'v', parameter: 'q' } };
  const { rows } = await call('HTTP', { url, encoding: 'windows-1251', lookup }, ['stated', 'a b&']);
  expect(rows.call.map((row) => row[1])).toEqual(['é', 'й']);
  expect(requests[1].url).toBe('/?q=a+b%26');
});

test('a null query parameter is sent as its name alone', async () => {
  const { url, requests } = await webServer();
  const pair = { name: 'v', parameter: 'q' };
  await call('HTTP', { url, lookup: { arg: pair } }, [null]);
  await call('HTTPPOST', { url, lookup: { query: pair } }, [null]);
  expect(requests).toMatchObject([{ url: '/?q' }, { body: 'q' }]);
});

test('a header that HTTP cannot carry, and a 401, go down the error hop', async () => {
  const { url, requests } = await webServer((_, response) => response.writeHead(401).end());
  const steps = [
    grid('in', ['v'], [['中'], ['b']]),
    { name: 'call', type: 'HTTP', url, lookup: { header: { name: 'v', parameter: 'X-V' } } },
    { name: 'bad', type: 'Dummy' },
  ];
  const error = { source_step: 'call', target_step: 'bad', is_enabled: true, codes_valuename: 'code' };
  const { rows } = await run(ktr(steps, { step_error_handling: { error } }));
  expect(rows.bad.map((row) => row[1])).toEqual(['HTTP001', 'HTTP001']);
  expect(requests.map(({ headers }) => headers['x-v'])).toEqual(['b']);
});

test('a line break in a header becomes a blank, and starts no other header', async () => {
  const { url, requests } = await webServer();
  const values = ['a\r\nX-More: 1', 'token\n'];
  await call('Rest', { url, method: 'GET', headers: { header: { field: 'v', name: 'X-V' } } }, values);
  await call('HTTP', { url, lookup: { header: { name: 'v', parameter: 'X-V' } } }, values);
  await call('HTTPPOST', { url, lookup: { arg: { name: 'v', parameter: 'X-V', header: true } } }, values);
  await fetchTo({ url, headers: { header: { header_name: 'X-V', header_value: values[0] } } });
  expect(requests.map(({ headers }) => headers['x-v']).join('|')).toBe(
    'a  X-More: 1|token|'.repeat(3) + 'a  X-More: 1',
  );
  expect(requests.filter(({ headers }) => 'x-more' in headers)).toEqual([]);
});

test('a path has its runs of slashes joined, also after a redirect, and is otherwise sent as it is written', async () => {
  const server = await webServer((request, response) =>
    request.url === '/old' ? response.writeHead(302, { Location: '/new//place' }).end() : response.end(),
  );
  const url = `${server.url}//a///b/../é?u=//x&k='v%20w'`;
  await call('Rest', { url, method: 'GET' });
  await call('HTTPPOST', { url });
  await fetchTo({ url });
  await call('HTTP', { url });
  await call('Rest', { url: `${server.url}/old`, method: 'GET' });
  expect(server.requests.map((request) => request.url)).toEqual([
    ...Array(3).fill("/a/b/../%C3%A9?u=//x&k='v%20w'"),
    '/a/b/../%C3%A9?u=%2F%2Fx&k=%27v+w%27',
    '/old',
    '/new/place',
  ]);
});

test.each(['Rest', 'HTTP', 'HTTPPOST'])(
  '%s fails the row whose response is not valid in its encoding',
  async (type) => {
    const { url } = await webServer((_, response) =>
      response.setHeader('Content-Type', 'application/json').end(Buffer.from([0xe9])),
    );
    const settings = { url, method: 'GET' };
    const followedBy = (last, properties = {}) =>
      run(ktr([grid('in', ['v'], [['a']]), { name: 'call', type, result, ...settings }, last]), { properties });
    const keep = { name: 'keep', type: 'RowsToResult' };
    expect((await followedBy(keep)).log).toContain('Row 1: Field "body": The text is not valid UTF-8');
    expect((await followedBy(keep, { SAMOVAR_REPLACE_INVALID_BYTES: 'Y' })).rows.call[0][1]).toBe('\ufffd');
    expect((await followedBy({ name: 'drop', type: 'SelectValues', fields: { remove: { name: 'body' } } })).ok).toBe(
      true,
    );
  },
);

test("HTTPPOST reads a response that is not in the step's encoding as Latin-1", async () => {
  const { url } = await webServer((_, response) => response.end(Buffer.from([0xe9])));
  expect((await call('HTTPPOST', { url, encoding: 'UTF-8' })).rows.call[0][1]).toBe('é');
});

test('the HTTP entry takes no status but 200', async () => {
  const { url } = await webServer((_, response) => response.writeHead(202).end('not ready'));
  const { ok, folder } = await fetchTo({ url });
  expect([ok, readdirSync(folder)]).toEqual([false, ['main.kjb']]);
});

test('a file URL is available if the file is there', async () => {
  const folder = scratch({ here: '' });
  const { rows } = await call('WebServiceAvailable', { urlField: 'v', resultfieldname: 'is' }, [
    `file://${folder}/here`,
    `file://${folder}/gone`,
  ]);
  expect(rows.call.map(([, is]) => is)).toEqual([true, false]);
});

test('HTTPPOST sends a form, a text or a file', async () => {
  const { url, requests } = await webServer();
  const [arg, query] = ['a', 'q'].map((parameter) => ({ name: 'v', parameter }));
  await call('HTTPPOST', { url, encoding: 'ISO-8859-1', lookup: { arg, query } }, ['é x']);
  await call('HTTPPOST', { url, lookup: { query } });
  await call(
    'HTTPPOST',
    { url, requestEntity: 'v', lookup: { arg: { ...arg, parameter: 'Content-Type', header: true } } },
    ['a/b'],
  );
  await call('HTTPPOST', { url, requestEntity: 'v', postafile: true }, [`${scratch({ f: 'content' })}/f`]);
  expect(requests.map(({ url, headers, body }) => [url, headers['content-type'], body])).toEqual([
    ['/?q=%E9+x', 'text/xml; ISO-8859-1', 'a=%E9+x'],
    ['/', 'text/xml', 'q=a'],
    ['/', 'a/b', 'a/b'],
    ['/', 'text/xml', 'content'],
  ]);
});

test('a redirect takes the login, headers and cookies along only on the same server', async () => {
  const other = await webServer();
  const first = await webServer(({ url }, response) =>
    response.writeHead(302, { Location: url === '/' ? '/next' : other.url, 'Set-Cookie': 'id=7; Path=/' }).end(),
  );
  const { rows } = await call('HTTP', {
    url: first.url,
    ...login,
    lookup: { header: { name: 'v', parameter: 'X-Key' } },
  });
  expect(rows.call).toEqual([['a', 'ok', '200']]);
  expect(first.requests[1].headers).toMatchObject({ authorization: basic, 'x-key': 'a', cookie: 'id=7' });
  expect(Object.keys(other.requests[0].headers).sort()).toEqual(['connection', 'host', 'user-agent']);
});

function keyStore(pem: Buffer, password: string) {
  const der = new X509Certificate(pem).raw;
  const head = `feedfeed 00000002 00000001 00000002 0001 61 ${'00'.repeat(8)} 0005 582e353039 ${der.length.toString(16).padStart(8, '0')}`;
  const content = Buffer.concat([Buffer.from(head.replaceAll(' ', ''), 'hex'), der]);
  const hash = createHash('sha1').update(Buffer.from(password, 'utf16le').swap16()).update('Mighty Aphrodite');
  return Buffer.concat([content, hash.update(content).digest()]);
}

test('a certificate must be trusted and carry the name', async () => {
  const [good, misnamed] = [certificate(), certificate('DNS:other.invalid')];
  const [server, other] = [await webServer(undefined, good.tls), await webServer(undefined, misnamed.tls)];
  const get = { url: server.url, method: 'GET' };
  expect((await call('Rest', get)).log).toMatch(/self.signed certificate/);
  expect((await call('HTTP', { url: other.url }, ['a'], { properties: misnamed.trusted })).log).toContain('altnames');
  const trustStoreFile = `${scratch({ store: keyStore(good.tls.cert, 'changeit') })}/store`;
  expect((await call('Rest', { ...get, trustStoreFile, trustStorePassword: 'mistaken' })).log).toContain(
    'password is wrong',
  );
  const { rows } = await call('Rest', { ...get, trustStoreFile, trustStorePassword: 'changeit' }, ['a', 'b']);
  expect(rows.call[1]).toEqual(['b', 'ok', '200']);
  expect([server.requests.length, other.requests.length]).toEqual([2, 0]);
});

test('a proxy forwards plain requests and tunnels encrypted ones', async () => {
  const { tls, trusted } = certificate();
  const [proxy, plain, secure] = [await httpProxy(), await webServer(), await webServer(undefined, tls)];
  const settings = { urlInField: true, urlField: 'v', method: 'GET', proxyHost: HOST, proxyPort: proxy.port, ...login };
  const { rows } = await call('Rest', settings, [plain.url, secure.url], { properties: trusted });
  expect(rows.call.map((row) => row[1])).toEqual(['ok', 'ok']);
  expect(
    (await fetchTo({ url: plain.url, proxy_host: HOST, proxy_port: proxy.port, non_proxy_hosts: '127\\..*' })).ok,
  ).toBe(true);
  expect(proxy.passed).toEqual([`GET ${plain.url}/`, `CONNECT ${HOST}:${secure.port}`]);
  expect(JSON.stringify(secure.requests)).not.toContain('authorization');
});

test('a silent server ends in a time-out, or in a stop', async () => {
  const stop = new AbortController();
  const { url } = await webServer(({ url }, response) =>
    url === '/stop' ? stop.abort() : url === '/half' && response.write('a'),
  );
  for (const path of ['/', '/half'])
    expect((await call('HTTP', { url: url + path, socketTimeout: 50 })).log).toContain('did not answer within 50 ms');
  const stopped = await call('HTTP', { url: `${url}/stop` }, ['a'], { signal: stop.signal });
  expect([stopped.result.stopped, stopped.log.includes('failed')]).toEqual([true, false]);
});

test('the HTTP entry posts, appends and answers a Digest challenge', async () => {
  const md5 = (text) => createHash('md5').update(text).digest('hex');
  const { url, requests } = await webServer(({ headers: { authorization = '' } }, response) => {
    const cnonce = /cnonce="(\w+)"/.exec(authorization)?.[1];
    const proof = md5(`${md5(`${USER}:r:${PASSWORD}`)}:n:00000001:${cnonce}:auth:${md5('POST:/')}`);
    if (authorization.includes(proof)) response.end(' more');
    else response.writeHead(401, { 'WWW-Authenticate': 'Digest realm="r", nonce="n", qop="auth"' }).end();
  });
  const folder = scratch({ out: 'old', up: 'a=1' });
  const settings = { url, username: USER, password: PASSWORD, uploadfilename: '${DIR}/up', file_appended: true };
  const { result } = await fetchTo(settings, { folder });
  expect(readFileSync(`${folder}/out`, 'utf8')).toBe('old more');
  expect([requests[1].body, ...result.files.keys()]).toEqual(['a=1', `${folder}/out`]);
});

test.each(['/missing', '/cut'])('the HTTP entry keeps the old file after %s', async (path) => {
  const { url } = await webServer((request, response) =>
    request.url === '/cut' ? response.write('part', () => response.destroy()) : response.writeHead(404).end(),
  );
  const folder = scratch({ out: 'old' });
  expect((await fetchTo({ url: url + path }, { folder })).ok).toBe(false);
  expect([readFileSync(`${folder}/out`, 'utf8'), readdirSync(folder)]).toEqual(['old', ['main.kjb', 'out']]);
});

test('a web service is available if its status is below 400', async () => {
  const { url } = await webServer((request, response) => response.writeHead(Number(request.url.slice(1))).end());
  const { rows } = await call('WebServiceAvailable', { urlField: 'v', resultfieldname: 'up' }, [
    `${url}/204`,
    `${url}/503`,
    'x',
  ]);
  expect(rows.call.map((row) => row[1])).toEqual([true, false, false]);
  const entry = (status) => ({ name: status, type: 'WEBSERVICE_AVAILABLE', url: `${url}/${status}` });
  expect((await run(kjb([entry('200'), entry('404')]))).entries.slice(1)).toEqual([
    ['200', true],
    ['404', false],
  ]);
});
