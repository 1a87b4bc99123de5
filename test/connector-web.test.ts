// RSS input and output, and Web services lookup.
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { requestXml } from '../src/formats/soap/envelope.js';
import { withXml } from '../src/formats/xml/document.js';
import { preview } from '../src/tools/preview.js';
import { contentOf, grid, ktr, rejecting, scratch } from './support/files.js';
import { PASSWORD, USER, webServer } from './support/network-servers.js';
import { run } from './support/run.js';

describe('RSS input', () => {
  const feeds = {
    '/rss': Buffer.from(
      `<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:media="urn:media"><channel><title>News</title>
      <item><title>Café\n  now</title><media:title>Other</media:title><link>http://example.com/1</link><guid>one</guid>
        <description><![CDATA[<p>Hot &amp; <b>fresh</b></p>]]></description><pubDate>Tue, 02 Jan 2024 15:04:00 GMT</pubDate></item>
      <item><title>Old</title><pubDate>Mon, 01 Jan 2001 00:00:00 GMT</pubDate></item></channel></rss>`,
      'latin1',
    ),
    '/atom': `<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">a &amp;lt; b</title><id>two</id>
      <link href="http://example.com/2"/><link rel="edit" href="http://example.com/edit"/><summary>1 &lt; 2</summary></entry></feed>`,
    '/empty': '<rss><channel/></rss>',
    '/page': '<html/>',
    '/broken': '<rss>',
  };
  const serve = () =>
    webServer(({ url }, response) => {
      if (url === '/cut')
        return response.writeHead(200, { 'Content-Length': 99 }).write('<rss/>', () => response.destroy());
      return response.writeHead(url in feeds ? 200 : 404).end(feeds[url]);
    });
  const input = (columns, settings) => ({
    name: 'read',
    type: 'RssInput',
    fields: { field: columns.map((column) => ({ name: column, column })) },
    ...settings,
  });

  test('reads the items of RSS and Atom feeds', async () => {
    const { url } = await serve();
    const urls = { url: ['/rss', '/empty', '/atom'].map((each) => url + each) };
    const columns = ['title', 'link', 'descriptiontext', 'descriptionhtml', 'guid', 'pubdate'];
    const { rows, log } = await run(ktr([input(columns, { urls, read_from: '2024-01-01' })]));
    expect(rows.read, log).toEqual([
      ['Café now', 'http://example.com/1', 'Hot & fresh', '<p>Hot &amp; <b>fresh</b></p>', 'one', '1/2/24 3:04 PM'],
      ['a < b', 'http://example.com/2', '1 < 2', '1 &lt; 2', 'two', null],
    ]);
    const limited = await run(
      ktr([
        input(['title'], { urls, limit: 2, include_url: true, url_Field: 'from', rownum: true, rownum_field: 'row' }),
      ]),
    );
    expect(limited.rows.read.map(String)).toEqual([`Café now,${url}/rss,1`, `Old,${url}/rss,2`]);
  });

  test("rejects a feed that cannot be read, with Kettle's code", async () => {
    const { url } = await serve();
    const urls = [...['/missing', '/page', '/broken', '/cut', '/atom'].map((each) => [url + each]), ['no url']];
    const steps = [
      grid('in', ['url'], urls),
      input(['guid'], { url_in_field: true, url_field_name: 'url' }),
      { name: 'bad', type: 'Dummy' },
    ];
    const { rows } = await run(ktr(steps, rejecting('read')));
    expect(rows.read).toEqual([[`${url}/atom`, 'two']]);
    expect(rows.bad.map((row) => row[2])).toEqual([
      'FileNotFound',
      'BadRSSFormat',
      'XMLError',
      'TransferError',
      'BadURL',
    ]);
  });
});

describe('RSS output', () => {
  const items = grid(
    'in',
    ['title', 'link', 'at:Date:yyyy-MM-dd HH:mmZ', 'x'],
    [
      ['a <€>', 'http://a/1?x&y', '2024-01-02 15:04+0800', '1,5'],
      ['b', null, null, null],
    ],
  );
  const output = (settings) => ({ name: 'write', type: 'RssOutput', file: { name: '${DIR}/out.txt' }, ...settings });
  const channel = { channel_title: 'title', channel_link: 'link', channel_description: 'title' };

  test('writes a feed that declares the namespaces of its items', async () => {
    const item = {
      item_title: 'title',
      item_link: 'link',
      item_pubdate: 'at',
      addgeorss: true,
      geopointlat: 'x',
      geopointlong: 'x',
    };
    const { folder, log } = await run(ktr([items, output({ ...channel, ...item })]));
    expect(contentOf(folder).split(/\r\n */), log).toEqual([
      '<?xml version="1.0" encoding="iso-8859-1"?>',
      '<rss xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:georss="http://www.georss.org/georss" version="2.0">',
      '<channel>',
      ...[
        '<title>a &lt;&#x20ac;&gt;</title>',
        '<link>http://a/1?x&amp;y</link>',
        '<description>a &lt;&#x20ac;&gt;</description>',
      ],
      ...['<item>', '<title>a &lt;&#x20ac;&gt;</title>', '<link>http://a/1?x&amp;y</link>'],
      ...['<pubDate>Tue, 02 Jan 2024 07:04:00 GMT</pubDate>', '<guid>http://a/1?x&amp;y</guid>'],
      ...['<dc:date>2024-01-02T07:04:00Z</dc:date>', '<georss:point>1.5 1.5</georss:point>', '</item>'],
      ...['<item>', '<title>b</title>', '</item>', '</channel>', '</rss>', '', ''],
    ]);
  });

  test('writes a custom feed, and refuses other versions', async () => {
    const fields = {
      channel_custom_fields: { tag: 'title', field: 'title' },
      item_custom_fields: { tag: 'm:x', field: 'x' },
    };
    const namespaces = { namespace: { namespace_tag: 'm', namespace_value: 'urn:m' } };
    const { folder } = await run(
      ktr([items, output({ customrss: true, displayitem: true, encoding: 'UTF-8', fields, namespaces })]),
    );
    expect(contentOf(folder).replace(/\n */g, '')).toContain(
      '<rss xmlns:m="urn:m" version="2.0"><channel><title>a &lt;€&gt;</title><item><m:x>1,5</m:x></item><item><m:x></m:x></item></channel></rss>',
    );
    const { log } = await run(ktr([items, output({ ...channel, version: 'atom_1.0' })]));
    expect(log).toContain('The feed version atom_1.0 is not supported');
  });
});

describe('Web services lookup', () => {
  const wsdl = (
    url,
  ) => `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/" targetNamespace="urn:shop">
    <types><schema xmlns="http://www.w3.org/2001/XMLSchema"><import schemaLocation="types.xsd"/></schema></types>
    <binding><s:binding/><operation name="Price"><s:operation soapAction="urn:price"/><input><s:header part="token"/></input></operation></binding>
    <service><port><s:address location="${url}/call"/></port></service></definitions>`;
  const schema =
    '<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:shop" elementFormDefault="qualified"/>';
  const envelope = (body) =>
    `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;

  async function service(body, status = 200) {
    const server = await webServer(({ url, headers }, response) => {
      if (headers.authorization !== `Basic ${btoa(`${USER}:${PASSWORD}`)}`)
        return response.writeHead(401, { 'WWW-Authenticate': 'Basic' }).end();
      if (url !== '/call') return response.end(url === '/types.xsd' ? schema : wsdl(server.url));
      return body === undefined ? response.destroy() : response.writeHead(status).end(envelope(body));
    });
    const step = (settings) => ({
      name: 'call',
      type: 'WebServiceLookup',
      wsURL: `${server.url}/wsdl`,
      wsOperation: 'Price',
      wsOperationNamespace: 'urn:shop',
      httpLogin: USER,
      httpPassword: PASSWORD,
      compatible: false,
      ...settings,
    });
    return {
      step,
      calls: () => server.requests.filter(({ url, headers }) => url === '/call' && headers.authorization),
    };
  }
  const fields = (...all) => ({
    field: all.map((each) => each.split(':')).map(([name, xsdType]) => ({ name, wsName: name, xsdType })),
  });

  test('sends rows in calls of a given size, and adds the fields of each reply', async () => {
    const { step, calls } = await service(
      '<r xmlns="urn:shop"><price>1.50</price><until>2024-01-02T03:04:05</until></r>',
    );
    const items = grid(
      'in',
      ['name', 'day:Date:yyyyMMdd', 'token'],
      [
        ['a<b', '20240102', 't'],
        ['c &amp; d', null, 't'],
        ['e', null, 't'],
      ],
    );
    const settings = {
      callStep: 2,
      wsInFieldArgument: 'item',
      passingInputData: true,
      fieldsIn: fields('name:string', 'day:date', 'token:string'),
      fieldsOut: fields('price:decimal', 'until:dateTime'),
    };
    const { rows, log } = await run(ktr([items, step(settings)]));
    expect(
      rows.call.map((row) => `${row[0]} ${row[3]} ${row[4].slice(0, 19)}`),
      log,
    ).toEqual(['c &amp; d 1.50 2024-01-02T03:04:05', 'e 1.50 2024-01-02T03:04:05']);
    expect(calls()[0].headers.soapaction).toBe('"urn:price"');
    expect(calls()[0].body).toContain(
      '<soapenv:Header><ns:token>t</ns:token></soapenv:Header><soapenv:Body><ns:Price><ns:item><ns:name>a&lt;b</ns:name><ns:day>2024-01-02</ns:day></ns:item>' +
        '<ns:item><ns:name>c &amp; d</ns:name><ns:day xsi:nil="true"/></ns:item></ns:Price>',
    );
  });

  test('an output goes into the input field of its name', async () => {
    const { step } = await service('<r><id>new</id></r>');
    const call = step({ passingInputData: true, fieldsIn: fields('id:string'), fieldsOut: fields('id:string') });
    expect((await run(ktr([grid('in', ['id'], [['old']]), call]))).rows.call).toEqual([['new', null]]);
  });

  const list = '<r><list> <item><id>1</id></item> <item><id>2</id></item> </list></r>';

  test.each([
    [list, { repeating_element: 'item', fieldsOut: fields('id:string') }, [['1'], ['2']]],
    [list, { compatible: true, wsOutFieldArgument: 'id', fieldsOut: fields('id:string') }, [['1'], ['2']]],
    [list, { fieldsOut: fields('list:Items') }, [[list.slice(3, -4)]]],
    [list, { reply_as_string: true, fieldsOut: fields('reply:string') }, [[envelope(list)]]],
    ['<r><a><id>1</id></a> <a><id>2</id></a></r>', { fieldsOut: fields('id:string') }, [['1'], ['2']]],
    ['<r/>', { fieldsOut: fields('id:string') }, []],
  ])('reads the rows of a reply (%#)', async (body, settings, expected) => {
    const { rows, ok } = await run(ktr([(await service(body)).step(settings)]));
    expect([ok, rows.call]).toEqual([true, expected]);
  });

  test.each([
    [
      '<e:Fault><faultstring>No such item</faultstring></e:Fault>',
      500,
      {},
      'answered with the status 500: No such item',
    ],
    ['', 200, { httpPassword: 'open-wrongly' }, 'answered with the status 401'],
    ['', 200, { wsOperation: 'Cost' }, 'has no operation "Cost". It has: Price.'],
    ['<r><n>x</n></r>', 200, { fieldsOut: fields('n:int') }, '"x" is not of the type int.'],
    [undefined, 200, {}, '/call failed'],
  ])('says why a call has failed (%#)', async (body, status, settings, message) => {
    const { ok, log } = await run(ktr([(await service(body, status)).step(settings)]));
    expect([ok, log.includes('wrongly')]).toEqual([false, false]);
    expect(log).toContain(message);
  });

  test('a preview calls nothing', async () => {
    const { step, calls } = await service('<r/>');
    await preview(path.join(scratch({ 'a.ktr': ktr([step({})]) }), 'a.ktr'), 'call', { limit: 1 });
    expect(calls()).toEqual([]);
  });

  test('no value adds an element to a request', () => {
    const text = fc.string({
      unit: fc.constantFrom('<', '>', '&', 'a', '</v>', '<v>', '<![CDATA[', ']]>', ']', '&amp;', '&#60;'),
    });
    const names = { namespace: 'urn:a', request: 'r', container: '', item: '' };
    fc.assert(
      fc.property(text, (value) => {
        const xml = requestXml([[['v', value]]], names, {
          endpoint: '',
          action: '',
          isQualified: false,
          headerParts: [],
        });
        expect(withXml(xml, {}, (document) => document.find('//*').length)).toBe(5);
      }),
      { seed: 3, numRuns: 300 },
    );
  });
});
