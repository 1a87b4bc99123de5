import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check } from '../src/tools/check/check.js';
import { syntax as mysql } from '../src/database/mysql/syntax.js';
import { syntax as oracle } from '../src/database/oracle/syntax.js';
import { syntax as postgresql } from '../src/database/postgresql/syntax.js';
import { placeholderFiller, splitScript } from '../src/database/sql/sql-text.js';
import { syntax as sqlserver } from '../src/database/sqlserver/syntax.js';
import { findLocalFiles } from '../src/io/local-files.js';
import { compileFormula } from '../src/languages/formula/compile.js';
import { dateFunctions } from '../src/languages/formula/functions/dates.js';
import { logicFunctions } from '../src/languages/formula/functions/logic.js';
import { numberFunctions } from '../src/languages/formula/functions/numbers.js';
import { textFunctions } from '../src/languages/formula/functions/text.js';
import { compileExpression } from '../src/languages/java/compile-expression.js';
import { compileClasses } from '../src/languages/java/transform-class.js';
import { Stylesheet } from '../src/languages/xslt/stylesheet.js';
import { JsonParser } from '../src/formats/json/parser.js';
import { parsePath } from '../src/formats/json/path.js';
import { selector } from '../src/formats/json/select.js';
import { Decimal } from '../src/values/decimal.js';
import { field } from '../src/values/field.js';
import { formatter } from '../src/values/format.js';
import { Layout } from '../src/values/layout.js';
import { parser } from '../src/values/parse.js';
import { javaRegex } from '../src/values/regex.js';
import { ktr, scratch } from './support/files.js';
import { CRASH, crashesOf, edited, edits, soup } from './support/fuzz.js';
import { run } from './support/run.js';
import { csvInput, textInput } from './support/text.js';

const layout = Layout.empty.add(field('n', 'Integer'), field('x', 'Number'), field('s', 'String'), field('d', 'Date'));
const row = [7, 2.5, 'abc', 1e12];
const DOCUMENT = '<r><a k="1">x</a><a k="2"><b>3</b></a><!--c--></r>';

const formula = (text) => compileFormula(text, layout, field('out', 'String'))(row);
const java = (text) => compileExpression(text, layout).evaluate(row);
const transform = (body) =>
  new Stylesheet(
    { text: `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">${body}</xsl:stylesheet>` },
    [],
  ).transform(DOCUMENT, []);
const xpath = (text) => transform(`<xsl:template match="/"><xsl:value-of select="${text}"/></xsl:template>`);

function jsonPath(text) {
  const reader = Object.assign(new JsonParser(), { text: '{"a":[{"b":1},{"b":"x","a":[2.5,null]}]}', isWhole: true });
  const root = reader.value(undefined);
  selector(parsePath(text), { leafIsNull: true }, () => undefined)(root, root);
}

describe('a clear error or a result comes of any', () => {
  test('number mask', async () => {
    const values = [
      ...[0, -1, 2n ** 63n - 1n].map((value) => ['Integer', value]),
      ...[0.5, -1e300, 5e-324, NaN].map((value) => ['Number', value]),
      ...['1e400', '-1.005e-30'].map((text) => ['BigNumber', Decimal.parse(text)]),
    ];
    const masks = soup("# 0 , . E ; - % ‰ ¤ ' a 0000000000000000000000000 #########################");
    const inputs = fc.tuple(masks, soup('1 0 , . E e - + % ∞ 99999999999 ( a'), fc.nat(values.length - 1));
    const crashes = await crashesOf(inputs, 1500, ([mask, text, i]) => {
      const [type, value] = values[i];
      formatter(field('f', type, { mask }))(value);
      formatter(field('f', type, { mask }))(parser(field('f', type, { mask }))(text));
    });
    expect(crashes).toEqual({});
  });

  test('date mask', async () => {
    const masks = soup("y yyyy Y M MMM L d D F E u w W H k K h a m s S SSSSSSSSSS z Z X XXX XXXX G ' - :", 5);
    const texts = soup('1 0 12 2024 99999999999 - : + Jan Mon PM BC GMT Z UTC', 6);
    const inputs = fc.tuple(
      masks,
      texts,
      fc.constantFrom(0, -1e14, 8e15),
      fc.constantFrom('Date', 'Timestamp'),
      fc.boolean(),
    );
    const crashes = await crashesOf(inputs, 1500, ([mask, text, time, type, lenientDate]) => {
      const dates = field('f', type, { mask, lenientDate, zone: lenientDate ? 'Europe/Berlin' : '' });
      formatter(dates)(time);
      formatter(dates)(parser(dates)(text));
    });
    expect(crashes).toEqual({});
  });

  test('formula', async () => {
    const names = Object.keys({ ...numberFunctions, ...logicFunctions, ...textFunctions, ...dateFunctions });
    const operand = fc.constantFrom(
      ...'0 -1 2 0.5 1e10 -1e18 1e400 "" "a" "0.0" "yyyy" [n] [x] [s] [d] [none] TRUE() {1;2} {}'.split(' '),
      '',
    );
    const call = fc
      .tuple(fc.constantFrom(...names), fc.array(operand, { maxLength: 4 }))
      .map(([name, terms]) => (/^[A-Z]/.test(name) ? `${name}(${terms.join(';')})` : terms.join(name)));
    const inputs = fc.oneof({ arbitrary: call, weight: 5 }, soup('( ) { } ; | " [ ] n 1 . e - % ^ & <> IF( ='));
    expect(await crashesOf(inputs, 4000, formula)).toEqual({});
  });

  test('JSONPath', async () => {
    const inputs = soup(
      "$ @ . .. [ ] [?( )] ( ) * a b 'a' 1 -1 1.2.3 : , == < in size empty =~ /x/ /(/q ! && || length() null",
    );
    expect(await crashesOf(inputs, 2000, jsonPath)).toEqual({});
    const filters = edits.map((changes) =>
      edited("$.a[?(@.b>1&&@.a size 2||!(@.b in [1,'x'])||@.b=~/x/i)].b", changes),
    );
    expect(await crashesOf(filters, 1000, jsonPath)).toEqual({});
  });

  test('SQL script', async () => {
    const inputs = soup("; ' \" ` [ ] -- # /* */ /*! $$ $a$ q'[ E' \\ \n ? ?? a");
    const crashes = await crashesOf(inputs, 500, (script) => {
      const syntaxes = [mysql, oracle, postgresql, sqlserver];
      for (const syntax of syntaxes) splitScript(script, syntax);
      for (const syntax of syntaxes) placeholderFiller(syntax)(script, 0, String);
    });
    expect(crashes).toEqual({});
  });

  test('Java regular expression', async () => {
    const inputs = soup(
      'a . ( ) (?: (?> (?<n> (?<= (?i) (?x) (?- [ [^ ] && - \\ \\Q \\E \\p{ L } \\x{ 110000 \\u \\1 \\k<n> \\c \\0 { 2, * + ? | #',
    );
    expect(await crashesOf(inputs, 3000, (pattern) => javaRegex(pattern).exec('aa-b'))).toEqual({});
  });

  test('Java expression', async () => {
    const source =
      "n > 1L && !s.isEmpty() ? (int) (x * 0x1F) + s.substring(1, 2) + 'c' + new int[] { 1 }[0] : String.valueOf(d instanceof Object ? -n % 2 << 1 : Math.max(x, 1e3f))";
    const inputs = fc.oneof(
      edits.map((changes) => edited(source, changes)),
      soup('n x s d null 1 1.5 "a" ( ) [ ] . , ? : + ++ = == ! (int) new int String length() this class'),
    );
    expect(await crashesOf(inputs, 600, (text) => compileExpression(text, layout))).toEqual({});
  });

  test('Java class', async () => {
    const source = `import java.util.*;
      static final int[] SIZES = { 1, 2 }; List<String> seen = new ArrayList<>();
      class Pair { int a; Pair(int a) { this.a = a; } }
      public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
        Object[] r = getRow(); if (r == null) { setOutputDone(); return false; }
        outer: for (int i = 0; i < 2; i++) { for (String each : seen) { continue outer; } }
        switch (SIZES[0]) { case 1: break; default: seen.add("a" + new Pair(1).a); }
        try { do { long n = 1; n += 2; } while (false); } catch (Exception e) { throw new KettleException(e); } finally { }
        putRow(data.outputRowMeta, r); return true;
      }`;
    const compile = (main) => compileClasses({ name: 'Processor', main, others: [] });
    compile(source);
    expect(() => compile(source.replace('outer:', ''))).toThrow("does not compile: Undefined label 'outer'");
    const inputs = edits.map((changes) => edited(source, changes));
    expect(await crashesOf(inputs, 300, compile)).toEqual({});
  });

  test('stylesheet', async () => {
    const source = `<xsl:key name="k" match="a" use="@k"/><xsl:variable name="v" select="count(//a)"/>
      <xsl:attribute-set name="s"><xsl:attribute name="z">1</xsl:attribute></xsl:attribute-set>
      <xsl:template match="/"><xsl:element name="e" use-attribute-sets="s"><xsl:apply-templates select="r/a[1]|key('k','2')" mode="m">
      <xsl:sort select="@k" data-type="number"/><xsl:with-param name="p" select="$v"/></xsl:apply-templates></xsl:element></xsl:template>
      <xsl:template match="a" mode="m" name="t"><xsl:param name="p"/><o n="{$p}"><xsl:number value="$p" format="i"/><xsl:copy-of select="b"/>
      <xsl:choose><xsl:when test="b"><xsl:value-of select="format-number(b,'0.0')"/></xsl:when></xsl:choose></o></xsl:template>`;
    transform(source);
    const tokens = /(?<=xsl:)[\w-]+(?=[^<>]*\/>)| [\w-]+="[^"]*"|(?<==")[^"]*/g;
    expect(
      await crashesOf(
        edits.map((changes) => edited(source, changes, tokens)),
        300,
        transform,
      ),
    ).toEqual({});
    const paths = soup(
      "/ // . .. @ * a $v ( ) [ ] , | 1 - 'x' = div :: ancestor text() count( substring( key( format-number( id( name( sum( translate(",
      7,
    );
    expect(await crashesOf(paths, 500, xpath)).toEqual({});
  });

  test('delimited text', async () => {
    const folder = scratch();
    const fields = ['a', 'b:Integer', 'c:Date'];
    const steps = [
      csvInput(fields),
      csvInput(fields, { newline_possible: true, enclosure: "''" }),
      textInput(fields),
      textInput(fields, { escapechar: '\\' }),
    ];
    const inputs = fc.tuple(soup("; ; \" '' \\ \n \r a 1 - é \0 \ufeff sep=", 20), fc.nat(steps.length - 1));
    const crashes = await crashesOf(inputs, 100, async ([text, i]) => {
      writeFileSync(path.join(folder, 'in.txt'), text);
      throw new Error((await run(ktr([steps[i]]), { folder })).log);
    });
    expect(crashes).toEqual({});
  });

  test('text that nests without end, or is otherwise extreme', async () => {
    const nested = (open, middle, close, depth = 20_000) => open.repeat(depth) + middle + close.repeat(depth);
    const inputs = [
      () => formula(nested('(', '1', ')')),
      () => formula(`1${'%'.repeat(9000)}`),
      () => jsonPath(`$[?${nested('(', '@', ')')}]`),
      () => jsonPath(`$${'.a'.repeat(20_000)}`),
      () => javaRegex(nested('(', 'a', ')')).test('a'),
      () => javaRegex('\\x{110000}'),
      () => javaRegex(nested('[', 'a', ']')).test('a'),
      () => java(nested('(', '1', ')')),
      ...[360, 740, 3000].flatMap((depth) => [
        () => java(nested('', 's', '+s', depth)),
        () => java(nested('(', 'n', ')', depth)),
        () => java(nested('', 's', '.trim()', depth)),
      ]),
      () => xpath('translate()'),
      () => xpath(nested('(', '1', ')')),
      () => xpath(nested('', '1', '+1')),
      () => transform('<xsl:template match="/"><xsl:apply-templates select="."/></xsl:template>'),
      () => transform('<xsl:variable name="v" select="$v"/><xsl:template match="/"><a b="{$v}"/></xsl:template>'),
      () => splitScript(`${' '.repeat(2e7)}'${'a'.repeat(2e7)}'`, mysql),
    ];
    const crashes = [];
    for (const [i, use] of inputs.entries())
      for (const crash in await crashesOf([''], 1, use)) crashes.push(`${i}: ${crash}`);
    expect(crashes).toEqual([]);
  });

  test('damaged Kettle file', async () => {
    const folder = scratch();
    for (const each of process.env.FUZZ_FOLDER ? [process.env.FUZZ_FOLDER] : ['fixtures/cases', 'examples'])
      cpSync(each, path.join(folder, path.basename(each)), { recursive: true });
    const files = findLocalFiles([folder], /\.k(tr|jb)$/);
    const values = [
      '-1',
      '0',
      '1e99',
      '2147483648',
      'NaN',
      'x',
      'Y',
      '${',
      '${none}',
      '%',
      '[(',
      '\\',
      '__proto__',
      'constructor',
      'file://%',
      '<a/>',
      '&#0;',
    ];
    const tokens = [
      /(?<=>)[^<>\n]+(?=<\/)/g,
      /<(\w+)>[^<]*<\/\1>|<\w+\/>/g,
      /<(\w+)>\s*<[^]*?<\/\1>(?=\s*<)/g,
      /[<>/]|\w+/g,
    ];
    const inputs = fc.tuple(fc.constantFrom(...files), fc.constantFrom(0, 0, 0, 1, 1, 2, 3), edits);
    const crashes = await crashesOf(inputs, 150, async ([file, kind, changes]) => {
      const damaged = file.replace(/\.\w+$/, '.damaged$&');
      writeFileSync(damaged, edited(readFileSync(file, 'latin1'), changes, tokens[kind], values), 'latin1');
      const report = await check(damaged).catch((error) => Promise.reject(new TypeError(error.message)));
      const crash = report.files.flatMap(({ findings }) => findings).find(({ message }) => CRASH.test(message));
      if (crash) throw new TypeError(`${crash.message} at ${crash.step}`);
    });
    expect(crashes).toEqual({});
  });
});
