// The steps for Pentaho Server.
import { expect, test } from 'vitest';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { PASSWORD, USER, webServer } from './support/network-servers.js';
import { run } from './support/run.js';
import { feed, rowsOf } from './support/steps.js';

const setting = (...field) => ({ name: 'set', type: 'SetSessionVariableStep', fields: { field } });
const getting = (...field) => ({ name: 'get', type: 'GetSessionVariableStep', fields: { field } });

test('a session variable reaches later transformations, and one that is not set has its default', async () => {
  const set = setting({ name: 'n', variable: 'count' }, { name: 'lacking', variable: 'word', default_value: 'w' });
  const get = getting(
    { name: 'a', variable: 'count', type: 'Integer', format: '000' },
    { name: 'b', variable: 'word', length: 1 },
    { name: 'c', variable: 'DIR', default_value: 'none' },
  );
  const folder = scratch({
    'a.ktr': ktr([grid('in', ['n:Integer:0000'], [['0007']]), set]),
    'b.ktr': ktr([get, { name: 'write', type: 'TextFileOutput', separator: ';', file: { name: '${DIR}/out.txt' } }]),
  });
  const { log } = await run(kjb(['a', 'b'].map((name) => ({ name, type: 'TRANS', filename: `\${DIR}/${name}.ktr` }))), {
    folder,
  });
  expect(contentOf(folder).trim(), log).toBe('007;w;none');
  expect((await feed([grid('in', ['n'], [['a'], ['b']])], { ...set, name: 'it' })).log).toContain('Only one row');
});

test('Call endpoint logs in, and puts each parameter where the WADL wants it', async () => {
  const wadl = `<application xmlns="http://wadl.dev.java.net/2009/02"><resources base="http://x/pentaho/api/">
    <resource path="/repo/"><resource path="files"><method name="POST"><request><param name="id"/></request></method></resource></resource>
    </resources></application>`;
  const { url, requests } = await webServer((request, response) => {
    if (!request.headers.authorization) return response.writeHead(401, { 'WWW-Authenticate': 'Basic realm="a"' }).end();
    if (request.url === '/pentaho/api/application.wadl') return response.end(wadl);
    return response.writeHead(request.url.endsWith('.wadl') ? 404 : 201).end('é');
  });
  const calls = [
    ['platform', '/repo/files', 'post', 'a b'],
    ['cda', 'doQuery', 'PUT', '&'],
    ['cda', '/doQuery', null, null],
  ];
  const step = {
    type: 'CallEndpointStep',
    serverUrl: `${url}/pentaho/`,
    userName: USER,
    password: PASSWORD,
    isEndpointFromField: true,
    moduleName: 'module',
    endpointPath: 'path',
    httpMethod: 'method',
    resultField: 'result',
    statusCodeField: 'status',
    fields: {
      field: [
        { fieldName: 'id', parameter: 'id' },
        { parameter: 'fixed', defaultValue: '1' },
      ],
    },
  };
  const input = grid('in', ['module', 'path', 'method', 'id'], calls);
  expect((await rowsOf([input], step)).map((row) => row.slice(4))).toEqual(Array(3).fill(['é', '201']));
  const answered = requests.filter(({ url, headers }) => headers.authorization && !url.endsWith('.wadl'));
  expect(answered.map(({ method, url, body }) => [method, url, body])).toEqual([
    ['POST', '/pentaho/api/repo/files?id=a+b', 'fixed=1'],
    ['PUT', '/pentaho/plugin/cda/api/doQuery', 'id=%26&fixed=1'],
    ['GET', '/pentaho/plugin/cda/api/doQuery?id&fixed=1', ''],
  ]);

  const cutting = await webServer((_, response) => response.destroy());
  expect((await feed([input], { ...step, serverUrl: cutting.url })).ok).toBe(false);
});

test('Annotate stream passes its rows on', async () => {
  expect(await rowsOf([grid('in', ['a'], [['x']])], { type: 'FieldMetadataAnnotation' })).toEqual([['x']]);
});
