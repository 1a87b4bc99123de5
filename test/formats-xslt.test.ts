import { expect, it } from 'vitest';
import { Stylesheet } from '../src/languages/xslt/stylesheet.js';

const DOCUMENT =
  '<r xmlns:p="urn:p"><i k="a" n="10">x &lt;</i> <i k="b" n="9">é</i><i k="a" n="2.5"> z </i><p:q>Q</p:q><!--c--></r>';

function transform(body) {
  const text = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">${body}</xsl:stylesheet>`;
  return new Stylesheet({ text }, [{ name: 'omit-xml-declaration', value: 'yes' }]).transform(DOCUMENT, [
    { name: 'given', value: "it's" },
  ]);
}
const root = (body) => `<xsl:template match="/">${body}</xsl:template>`;

it.each([
  ['count(//i[@n > 5]) * 2 + 1 div 2 - -1', '5.5'],
  ['//i[last()]/preceding-sibling::i[1]/@k', 'b'],
  ['(//i | //z:q)[last()]', 'Q'],
  ["translate(normalize-space(r/i[3]), 'z', 'Z')", 'Z'],
  ["concat(substring('12345', 1.5, 2.6), substring-after($given, 'it'))", "234's"],
  ["r/i/@k = 'b' and r/i/@k != 'b' and not(r/none = '')", 'true'],
  ["format-number(sum(//@n) * 100, '#,##0.00')", '2,150.00'],
  ['concat(name(r/*[4]), 7 mod 4, count(/), 0.0000001)', 'p:q310.0000001'],
])('works out %s', (path, result) => {
  expect(transform(`<xsl:param name="given"/>${root(`<xsl:value-of xmlns:z="urn:p" select="${path}"/>`)}`)).toBe(
    result,
  );
});

it.each([
  [
    'copies',
    '<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>',
    DOCUMENT,
  ],
  [
    'groups by a key',
    `<xsl:key name="k" match="i" use="@k"/>${root(`<xsl:for-each select="r/i[generate-id() = generate-id(key('k', @k)[1])]"><g k="{@k}" n="{sum(key('k', @k)/@n)}"/></xsl:for-each>`)}`,
    '<g k="a" n="12.5"/><g k="b" n="9"/>',
  ],
  [
    'sorts, numbers and writes HTML',
    root(
      '<html><br/><xsl:for-each select="//i"><xsl:sort select="@n" data-type="number"/><xsl:number format="(i)"/></xsl:for-each></html>',
    ),
    '<html><br>(iii)(ii)(i)</html>',
  ],
  [
    'picks rules by priority',
    `<xsl:strip-space elements="*"/><xsl:template match="i[@k='b']">B</xsl:template><xsl:template match="i">I</xsl:template><xsl:template match="*">[<xsl:apply-templates/>]</xsl:template>`,
    '[IBI[Q]]',
  ],
  [
    'calls templates with parameters',
    `${root('<xsl:call-template name="down"/>')}<xsl:template name="down"><xsl:param name="n" select="2"/><xsl:if test="$n"><xsl:element name="e{$n}" namespace="urn:e">` +
      '<xsl:call-template name="down"><xsl:with-param name="n" select="$n - 1"/></xsl:call-template></xsl:element></xsl:if></xsl:template>',
    '<e2 xmlns="urn:e"><e1/></e2>',
  ],
])('%s', (_, body, result) => expect(transform(body)).toBe(result));

it('names what XSLT 1.0 lacks', () => {
  expect(() => transform(root('<xsl:for-each-group select="r"/>'))).toThrow('xsl:for-each-group is not supported');
  expect(() => transform(root('<xsl:value-of select="upper-case(r)"/>'))).toThrow('upper-case() is not supported');
});
