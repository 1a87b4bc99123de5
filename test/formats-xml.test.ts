import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { run } from './support/run.js';

function getXml(xml, loopxpath, paths, settings = {}) {
  const fields = fieldsOf(Object.keys(paths), (name) => ({ xpath: paths[name] }));
  return readWith(
    { type: 'getXMLData', file: { name: '${DIR}/in.xml' }, loopxpath, fields, ...settings },
    scratch({ 'in.xml': xml, 'other.txt': 'outside' }),
  );
}
const streamXml = (xml) =>
  readWith(
    { type: 'XMLInputStream', filename: '${DIR}/in.xml', includeXmlDataValueField: true },
    scratch({ 'in.xml': xml }),
  );

describe('reading XML', () => {
  it('gives all of a text that holds entities', async () => {
    const xml = '<!DOCTYPE r [<!ENTITY e "é">]><r><a>a &amp; <![CDATA[b]]>&e;</a></r>';
    expect(await getXml(xml, '/r/a', { t: 'text()' })).toEqual([['a & bé']]);
    expect((await streamXml(xml)).flat().join('')).toBe('a & bé');
  });

  const laughs = Array.from({ length: 10 }, (_, i) => `<!ENTITY e${i + 1} "${`&e${i};`.repeat(10)}">`).join('');
  it.each([
    ['<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r>&e;</r>', /external entity "e"/],
    ['<!DOCTYPE r SYSTEM "other.txt"><r>&e;</r>', /not defined|undefined entity/],
    [`<!DOCTYPE r [<!ENTITY e0 "ha">${laughs}]><r>&e10;</r>`, /amplification|out of all proportion/],
  ])('refuses %s', async (xml, message) => {
    expect(await getXml(xml, '/r', { t: '.' })).toMatch(message);
    expect(await streamXml(xml)).toMatch(message);
  });

  it('gives the same rows with a prune path', async () => {
    const items = Array.from({ length: 3000 }, (_, i) => `<p:i n="${i}">中${i}</p:i>\r\n`).join('');
    const xml = `<?xml version="1.0"?>\n<r xmlns="urn:r" xmlns:p="urn:p"><h>top</h><g id="a">${items}</g><g id="b"><p:i/></g></r>`;
    const read = (prunePath) =>
      getXml(xml, '/r/g/p:i', { n: '@n', t: '.', g: '../@id', h: '../../h' }, { namespaceaware: true, prunePath });
    const rows = await read('');
    expect(rows.slice(-2)).toEqual([
      ['2999', '中2999', 'a', 'top'],
      ['', '', 'b', 'top'],
    ]);
    expect(await read('/r/g/i')).toEqual(rows);
  });

  it.each([
    ['sum(i)', '20.09'],
    ['i * 100', '1998.9999999999998'],
    ['concat("n", e * 10000000)', 'n10000000000'],
    ['1 div 100000000', '0.00000001'],
    ['upper-case(t)', 'ÀB'],
    ['ends-with(lower-case(t), "b")', 'true'],
    ['*[lower-case(.) = "àb"]/@p:k', 'v'],
    ['evaluate(concat("i[", 2, "]"))', '0.1'],
  ])("works out %s as Kettle's library does", async (path, expected) => {
    const xml = '<r xmlns:p="u"><a><i>19.99</i><i>0.1</i><e>1E3</e><t p:k="v">àB</t></a></r>';
    expect(await getXml(xml, '/r/a', { v: path })).toEqual([[expected]]);
  });

  it("takes one of that library's functions in the loop path", async () => {
    expect(await getXml('<r><a k="x">1</a><a k="y">2</a></r>', '/r/a[upper-case(@k)="Y"]', { v: '.' })).toEqual([
      ['2'],
    ]);
  });

  it.each([
    '<r xmlns:p="a b\\">1</r>',
    '<r xml:id="1 x"><?a:b?>1</r>',
    '<!DOCTYPE r [<!ELEMENT r ANY><!ELEMENT r ANY><!ATTLIST b i ID #IMPLIED>]><r><b i="x"/><b i="x"/>1</r>',
    '<!DOCTYPE r [<!ENTITY unused SYSTEM "other.txt">]><r>1</r>',
  ])("reads %s, as Java's parser does", async (xml) => expect(await getXml(xml, '/r', { v: '.' })).toEqual([['1']]));

  it('names the real fault beside a harmless one', async () => {
    expect(await getXml('<r xmlns:p="a b"><q:a/></r>', '/r', { v: '.' })).toContain('prefix q');
  });

  it('keeps CDATA in a single node, and still gives a whole text', async () => {
    const field = [
      { name: 'node', type: 'String', xpath: '.', result_type: 'singlenode' },
      { name: 'text', type: 'String', xpath: 'text()' },
    ];
    const xml = '<a>x<![CDATA[<y>]]>z</a>';
    expect(await getXml(xml, '/a', {}, { fields: { field } })).toEqual([[xml, 'x<y>z']]);
  });

  it('keeps a token as text', async () => {
    const xml = `<r><a k="it's"/><b k="it's">found</b></r>`;
    expect(await getXml(xml, '/r/a', { k: '@k', b: '../b[@k=@_k-]' }, { usetoken: true })).toEqual([["it's", 'found']]);
  });
});

it('joins rows as they are written, without regard to namespaces', async () => {
  const join = {
    name: 'join',
    type: 'XMLJoin',
    targetXMLstep: 'outer',
    targetXMLfield: 'x',
    sourceXMLstep: 'inner',
    sourceXMLfield: 'x',
    targetXPath: '/E/B',
    valueXMLfield: 'out',
    omitXMLHeader: true,
  };
  const inner = '<s:i z="1" b="2"><![CDATA[a<b]]><?p q?></s:i>';
  const steps = [grid('outer', ['x'], [['<s:E xmlns:s="u"><s:B/></s:E>']]), grid('inner', ['x'], [[inner]]), join];
  const { rows, log } = await run(
    ktr(steps, {
      hops: [
        ['outer', 'join'],
        ['inner', 'join'],
      ],
    }),
  );
  expect(rows.join[0]?.[1], log).toBe('<s:E xmlns:s="u"><s:B><s:i b="2" z="1">a&lt;b<?p q?></s:i></s:B></s:E>');
});

it('writes what an encoding lacks as references', async () => {
  const fields = fieldsOf(['a', 'b'], (name) => ({ content_type: name === 'a' ? 'Attribute' : 'Element' }));
  const output = {
    name: 'out',
    type: 'XMLOutput',
    encoding: 'ISO-8859-1',
    xml_main_element: 'R',
    xml_repeat_element: 'r',
    file: { name: '${DIR}/out.xml' },
    fields,
  };
  const { folder } = await run(ktr([grid('in', ['a', 'b'], [['"é', '中]]>']]), output]));
  expect(readFileSync(`${folder}/out.xml`, 'latin1')).toContain('<r a="&quot;é"> <b>&#x4e2d;]]&gt;</b></r>');
});

it('joins XML by a key that holds a quote', async () => {
  const join = {
    name: 'join',
    type: 'XMLJoin',
    targetXMLstep: 'target',
    targetXMLfield: 'x',
    sourceXMLstep: 'source',
    sourceXMLfield: 'y',
    targetXPath: "//o[@k='?']",
    complexJoin: true,
    joinCompareField: 'k',
    valueXMLfield: 'all',
    omitXMLHeader: true,
  };
  const steps = [
    grid('target', ['x'], [[`<r><o k="a"/><o k="b'"/></r>`]]),
    grid('source', ['k', 'y'], [["b'", '<p:i xmlns:p="urn:p" n="1">&lt;</p:i>']]),
    join,
  ];
  const { rows } = await run(
    ktr(steps, {
      hops: [
        ['target', 'join'],
        ['source', 'join'],
      ],
    }),
  );
  expect(rows['join'][0][1]).toBe(`<r><o k="a"/><o k="b'"><p:i xmlns:p="urn:p" n="1">&lt;</p:i></o></r>`);
});

it('checks and transforms files in a job, with included schemas and stylesheets', async () => {
  const schema = (content) => `<schema xmlns="http://www.w3.org/2001/XMLSchema">${content}</schema>`;
  const sheet = (content) =>
    `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">${content}</xsl:stylesheet>`;
  const folder = scratch({
    'good.xml': '<n>1</n>',
    'bad.xml': '<n>x</n>',
    'main.xsd': schema('<include schemaLocation="part.xsd"/>'),
    'part.xsd': schema('<element name="n" type="int"/>'),
    'main.xsl': sheet('<xsl:include href="part.xsl"/>'),
    'part.xsl': sheet('<xsl:template match="/"><o a="{n}">&amp;<xsl:value-of select="n + 1"/></o></xsl:template>'),
  });
  const validator = (name) => ({
    name,
    type: 'XSD_VALIDATOR',
    xmlfilename: `\${DIR}/${name}.xml`,
    xsdfilename: '${DIR}/main.xsd',
  });
  const { entries } = await run(
    kjb([
      {
        name: 'formed',
        type: 'XML_WELL_FORMED',
        fields: { field: { source_filefolder: '${DIR}', wildcard: '.*\\.xml' } },
      },
      {
        name: 'style',
        type: 'XSLT',
        xmlfilename: '${DIR}/good.xml',
        xslfilename: '${DIR}/main.xsl',
        outputfilename: '${DIR}/out.txt',
      },
      validator('good'),
      validator('bad'),
    ]),
    { folder },
  );
  expect(Object.fromEntries(entries)).toEqual({ Start: true, formed: true, style: true, good: true, bad: false });
  expect(readFileSync(`${folder}/out.txt`, 'utf8')).toBe('<?xml version="1.0" encoding="UTF-8"?><o a="1">&amp;2</o>');
});
