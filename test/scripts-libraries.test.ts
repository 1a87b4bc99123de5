import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkExpression } from '../src/languages/java/compile-expression.js';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { javaResult, script } from './support/scripts.js';

/** Answers with what it was asked, and with the status that the path gives. */
async function echoServer() {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    response.writeHead(Number(url.slice(1, 4)), { 'Content-Type': 'text/plain; charset=UTF-8' });
    response.end([method, headers['content-type'], headers['x-key'], await text(request)].join('|'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('HTTP', () => {
  test('HttpURLConnection', async () => {
    const url = await echoServer();
    const body = `HttpURLConnection c = (HttpURLConnection) new URL("${url}/201").openConnection();
      c.setDoOutput(true);
      c.setRequestProperty("X-Key", "k");
      c.getOutputStream().write("é".getBytes("UTF-8"));
      String out = c.getResponseCode() + IOUtils.toString(c.getInputStream(), "UTF-8");
      try { new URL("${url}/500?key=1").openStream(); } catch (IOException e) { out += " " + e.getMessage(); }
      return out;`;
    expect(await javaResult(body, { packages: 'java.io java.net org.apache.commons.io' })).toBe(
      `201POST|application/x-www-form-urlencoded|k|é Server returned HTTP response code: 500 for URL: ${url}/500`,
    );
  });

  test("Apache's HttpClient", async () => {
    const packages = ['', '.client.methods', '.entity', '.impl.client', '.util'].map(
      (name) => `org.apache.http${name}`,
    );
    const body = `HttpPut put = new HttpPut("${await echoServer()}/404");
      put.setEntity(new StringEntity("é", ContentType.APPLICATION_JSON));
      HttpResponse response = HttpClients.createDefault().execute(put);
      return response.getStatusLine().getStatusCode() + EntityUtils.toString(response.getEntity());`;
    expect(await javaResult(body, { packages: packages.join(' ') })).toBe('404PUT|application/json; charset=UTF-8||é');
  });

  test('an expression cannot wait for it', () => {
    expect(() => checkExpression('new java.net.URL(a).openStream()')).toThrow('openStream in a Java expression');
  });
});

test.each([
  [
    'org.json.simple org.json.simple.parser',
    String.raw`JSONObject o = (JSONObject) new JSONParser().parse("{\"a\":[1,2.50,9007199254740993]}");
    JSONArray a = (JSONArray) o.get("a"); a.add("/"); return (Long) a.get(0) + 1 + o.toJSONString();`,
    String.raw`2{"a":[1,2.5,9007199254740993,"\/"]}`,
  ],
  [
    'com.google.gson',
    String.raw`JsonObject o = (JsonObject) new Gson().fromJson("{\"z\":1.50,\"a\":{\"b\":null}}", JsonObject.class);
    o.getAsJsonObject("a").addProperty("c", "<"); return o.get("z").getAsString() + o + new Gson().toJson(o);`,
    String.raw`1.50{"z":1.50,"a":{"b":null,"c":"<"}}{"z":1.50,"a":{"c":"\u003c"}}`,
  ],
  [
    'javax.xml.bind',
    `java.util.Calendar c = DatatypeConverter.parseDateTime("2024-01-01T00:00:00.25+02:00");
    return c.getTimeInMillis() + " " + DatatypeConverter.printDateTime(c);`,
    '1704060000250 2024-01-01T00:00:00.250+02:00',
  ],
  [
    'org.pentaho.di.core.xml org.w3c.dom',
    `Node r = XMLHandler.loadXMLString("<r><I>a</I><i/></r>", "r");
    return XMLHandler.countNodes(r, "i") + XMLHandler.getTagValue(r, "i") + XMLHandler.getTagValue(r, "no");`,
    '2anull',
  ],
])('%s', async (packages, body, expected) => expect(await javaResult(body, { packages })).toBe(expected));

test('KettleVFS makes the folder of a file that it writes', async () => {
  const folder = scratch();
  const body = `FileObject file = KettleVFS.getFileObject("file://" + getVariable("DIR") + "/new/a.txt");
    KettleVFS.getOutputStream(file, false).write("abc".getBytes());
    return file.getName().getBaseName() + file.getContent().getSize() + file.getParent().isFolder();`;
  expect(await javaResult(body, { packages: 'org.pentaho.di.core.vfs org.apache.commons.vfs2', folder })).toBe(
    'a.txt3true',
  );
  expect(contentOf(folder, 'new/a.txt')).toBe('abc');
});

test.each([
  ['a', 'same', 'true'],
  ['a', 'other', 'false'],
  ['a', 'absent', 'false'],
  ['absent', 'gone', 'true'],
])('FileUtils.contentEquals of %s and %s is %s', async (first, second, expected) => {
  const folder = scratch({ a: 'one', same: 'one', other: 'two' });
  const body = `String folder = getVariable("DIR");
    return "" + FileUtils.contentEquals(new File(folder, "${first}"), new File(folder, "${second}"));`;
  expect(await javaResult(body, { packages: 'java.io org.apache.commons.io', folder })).toBe(expected);
});

describe('invalid bytes in a file that code reads', () => {
  const read = (source, properties = {}) =>
    run(
      ktr([grid('in', ['a'], [['x']]), script(`var name = getVariable('DIR', '') + '/in.txt'; ${source}`, ['out'])]),
      {
        folder: scratch({ 'in.txt': Buffer.from('good\ncaf\xe9\n', 'latin1') }),
        properties,
      },
    );

  test.each([
    "var out = loadFileContent(name, 'UTF-8')",
    "var out = org.apache.commons.io.FileUtils.readFileToString(new java.io.File(name), 'UTF-8')",
    'var out = java.nio.file.Files.readAllLines(java.nio.file.Paths.get(name))',
  ])('fail the row, unless a switch says otherwise: %s', async (source) => {
    expect(await read(source)).toMatchObject({ ok: false, log: expect.stringContaining('is not valid UTF-8') });
    expect((await read(source, { SAMOVAR_REPLACE_INVALID_BYTES: 'Y' })).rows.js[0][1]).toContain('caf\ufffd');
  });

  test('do not keep the lines before them from being read', async () => {
    const { rows } = await read('var out = new java.io.BufferedReader(new java.io.FileReader(name)).readLine()');
    expect(rows.js[0][1]).toBe('good');
  });
});
