import { describe, expect, test } from 'vitest';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { script } from './support/scripts.js';

const oneRow = grid('in', ['s', 'day:Date:yyyy-MM-dd HH:mm:ss.SSS'], [['ann', '2024-03-01 10:00:00.250']]);

async function resultOf(source: string): Promise<string> {
  const { rows, log } = await run(ktr([oneRow, script(source, ['r'])]));
  return rows.js[0]?.at(-1) ?? log;
}

const expectResults = (cases: string[][], prelude = ''): void =>
  test.each(cases)('%s', async (source, expected) => expect(await resultOf(prelude + source)).toBe(expected));

describe('dates', () => {
  expectResults([
    ['r = ["Lote 12", "12345", "2024-01-05", "2024/01/05 10:00:00.000", "x 1"].map(Date.parse)', 'NaN,NaN,NaN,NaN,NaN'],
    ['r = new Date("Jan 5, 2024 3:04 pm GMT+0530").toISOString()', '2024-01-05T09:34:00.000Z'],
    ['r = new Date("Fri, 1/5/24 10:00 (noon) EST").toISOString()', '1924-01-05T15:00:00.000Z'],
    ['r = new Date("2024-01-05T10:00:00.120Z").getTime()', '1704448800120'],
    ['r = new Date(day).getTime() - day.getTime()', '0'],
  ]);
});

describe('strings and numbers', () => {
  expectResults([
    [
      'r = ["a.b.A".replace(".", "-", "g"), "aAa".replace("a", "$&$$", "gi"), "ab".replace(/./, "", "g")]',
      'a-b-A,a$A$a$,b',
    ],
    ['r = ["aAa".match("a", "gi").length, "xA".search("a", "i")]', '3,1'],
    ['r = { replace: function (a, b, c) { return a + b + c } }.replace("1", "2", "3")', '123'],
    [
      'r = "São João-2!".replace(/\\W/g, "") + "é à".replace(new RegExp("\\\\b\\\\w", "g"), "_") + /^[\\w-.]+$/.test("ü-")',
      'SãoJoão2_ _true',
    ],
    ['r = [(1234.5678).toLocaleString(), [1234.5].toLocaleString()].join(" ")', '1234.5678 1234.5'],
    ['r = Array.slice("abc", 1) + String.toUpperCase(s)', 'b,cANN'],
    ['r = uneval({ a: [1, "é\\n"], "b c": new Date(5) })', `({a:[1, "\\xe9\\n"], 'b c':(new Date(5))})`],
  ]);
});

describe('keys keep the order in which they were added', () => {
  expectResults([
    ['var o = { 30: 1, x: 2, 10: 3 }; o[2] = 4; o.y = 5; delete o[30]; o["30"] = 6; r = Object.keys(o)', 'x,10,2,y,30'],
    ['var o = {}; o[9] = 1; o[3] = 1; o[9]++; r = JSON.stringify([o])', '[{"9":2,"3":1}]'],
    [
      'r = JSON.stringify(JSON.parse(\'{"b":1,"30":{"9":1,"3":2},"10":"\\\\"5\\\\":",}\'))',
      '{"b":1,"30":{"9":1,"3":2},"10":"\\"5\\":"}',
    ],
    ['var a = []; a[2024] = "a"; a[2023] = "b"; a[1] = "c"; r = ""; for each (var v in a) r += v', 'cab'],
    ['var a = []; a[7] = 1; a[3] = 1; r = ""; for (var k in a) r += k', '37'],
    ['var o = {}; o[5] = 1; o[4] = 1; r = ""; for (var k in Object.freeze(o)) r += k', '54'],
  ]);

  test('also from the main script to the end script', async () => {
    const last = 'var out = createRowCopy(1); out[0] = Object.keys(seen).join(); putRow(out)';
    const step = script('seen[n] = true; trans_Status = SKIP_TRANSFORMATION', [], { first: 'var seen = {}', last });
    const { rows } = await run(ktr([grid('in', ['n'], [['30'], ['10'], ['20']]), step]));
    expect(rows.js).toEqual([['30,10,20']]);
  });
});

describe('caught errors', () => {
  const failing = 'try { java.lang.Integer.parseInt(s) }';
  expectResults([
    [`${failing} catch (e) { r = e }`, 'JavaException: java.lang.NumberFormatException: For input string: "ann"'],
    [
      `\n${failing} catch (e) { r = [e instanceof Error, e.lineNumber, e.javaException.getClass().getSimpleName()] }`,
      'true,2,NumberFormatException',
    ],
    [
      `${failing} catch (e if e instanceof TypeError) { r = 1 }\ncatch (x if x.javaException) { r = 2 } catch (e) { r = 3 }`,
      '2',
    ],
    ['try { try { throw 1 } catch (e if e == 2) { r = "inner" } } catch (e) { r = "outer " + e }', 'outer 1'],
    ['try { missing } catch (e) { r = e }', 'ReferenceError: "missing" is not defined.'],
  ]);

  test('a catch clause does not hide what is not supported', async () => {
    const log = await resultOf('var r = 1; try { new XML("<a/>").processingInstructions() } catch (e) {}');
    expect(log).toContain('The E4X method processingInstructions is not supported');
  });
});

describe("Java's collections", () => {
  expectResults([
    [
      'var m = new java.util.HashMap(); m.put("k", Object(5)); m.put("s", s); r = [m.get("k") + 1, m.get("s").length, m]',
      '6,3,{s=ann, k=5}',
    ],
    [
      'var l = new java.util.ArrayList(); l.add(s); l.add("a"); java.util.Collections.sort(l); r = [l, l.contains("ann"), new java.util.HashSet(l).contains("ann"), java.lang.String.join("-", l)]',
      '[a, ann],true,true,a-ann',
    ],
    [
      'var l = new java.util.ArrayList(java.util.Arrays.asList("d", "c", "b", "a")); java.util.Collections.sort(l.subList(1, 4)); l.subList(0, 2).clear(); l.subList(0, 1).add("x"); r = l',
      '[b, x, c]',
    ],
    ['var m = new java.util.HashMap(); m.put("a", "x"); m.put("b", "y"); m.values().remove("x"); r = m', '{b=y}'],
  ]);
});

describe('E4X', () => {
  expectResults(
    [
      ['r = [x.name(), x.name().localName, x.name().uri, x.namespace().prefix, typeof x]', 'u::a,a,u,p,xml'],
      ['r = [x[new QName("u", "b")], x.@p::k, x.@k, x.@*[0].name(), x.name() == x.name()]', '1,2,,u::k,true'],
      ['r = x.p::b.toXMLString()', '<p:b xmlns:p="u">1</p:b>'],
      ['r = x.namespaceDeclarations() + x.c.name() + (x.c.name() == "c")', 'uctrue'],
      ['XML.prettyPrinting = false; x = <a z="1"><b/></a>; x.@b = 2; r = x', '<a b="2" z="1"><b/></a>'],
      ['r = ""; for (var i in x.*) r += i + x.*[i].localName()', '0b1c'],
    ],
    'var x = <p:a xmlns:p="u" z="0" p:k="2"><p:b>1</p:b><c/></p:a>, p = new Namespace("u"); ',
  );
});

describe('java.time', () => {
  expectResults(
    [
      [
        'r = [z.plusDays(1), z.plusHours(24).toInstant()]',
        '2024-03-31T03:30:15.120+02:00[Europe/Berlin],2024-03-31T01:30:15.120Z',
      ],
      [
        'r = z.withZoneSameInstant(T.ZoneId.of("Asia/Kolkata")).format(F.ofPattern("HH:mm XXX VV z"))',
        '07:00 +05:30 Asia/Kolkata IST',
      ],
      ['r = T.LocalDateTime.of(2024, 10, 27, 2, 30).atZone(z.getZone()).getOffset()', '+02:00'],
      [
        'r = T.OffsetDateTime.parse("2024-03-01 10:00 -0330", F.ofPattern("yyyy-MM-dd HH:mm[:ss] Z"))',
        '2024-03-01T10:00-03:30',
      ],
      ['r = T.Instant.parse("2024-03-01T10:00:00.123456789Z").plusNanos(1)', '2024-03-01T10:00:00.123456790Z'],
      ['r = T.LocalDate.parse("3/01/75", F.ofPattern("d/M/yy"))', '2075-01-03'],
      [
        'r = [T.Duration.between(z, z.plusDays(2)), T.Period.between(T.LocalDate.of(1990, 1, 31), z.toLocalDate())]',
        'PT47H,P34Y1M30D',
      ],
      ['r = java.util.Date.from(day.toInstant().atZone(z.getZone()).toInstant()).equals(day)', 'true'],
      [
        'r = java.util.TimeZone.getTimeZone("GMT+8").getID() + java.util.TimeZone.getTimeZone("+08:00").getID()',
        'GMT+08:00GMT',
      ],
    ],
    'var T = java.time, F = T.format.DateTimeFormatter, z = T.ZonedDateTime.parse("2024-03-30T02:30:15.120+01:00[Europe/Berlin]"); ',
  );
});

describe('javax.crypto', () => {
  const prelude = `var C = javax.crypto, hex = javax.xml.bind.DatatypeConverter;
    function bytes(text) { return hex.parseHexBinary(text) }
    function encrypted(name, key, data, iv) {
      var cipher = C.Cipher.getInstance(name), secret = new C.spec.SecretKeySpec(bytes(key), name.split("/")[0]);
      function start(mode) { iv ? cipher.init(mode, secret, new C.spec.IvParameterSpec(bytes(iv))) : cipher.init(mode, secret) }
      start(C.Cipher.ENCRYPT_MODE); var out = cipher.doFinal(bytes(data)); start(C.Cipher.DECRYPT_MODE);
      return hex.printHexBinary(out).substring(0, 16) + (hex.printHexBinary(cipher.doFinal(out)) == data);
    } `;
  const key = '2B7E151628AED2A6ABF7158809CF4F3C';
  const block = '6BC1BEE22E409F96E93D7E117393172A';
  expectResults(
    [
      [`r = encrypted("AES", "${key}", "${block}")`, '3AD77BB40D7A3660true'],
      [
        `r = encrypted("AES/CBC/PKCS5Padding", "${key}", "${block}", "000102030405060708090A0B0C0D0E0F")`,
        '7649ABAC8119B246true',
      ],
      ['r = encrypted("DES", "133457799BBCDFF1", "0123456789ABCDEF")', '85E813540F0AB405true'],
      [
        'r = org.apache.commons.codec.digest.HmacUtils.hmacMd5Hex("Jefe", "what do ya want for nothing?")',
        '750c783e6ab0b503eaa86e310a5db738',
      ],
      [
        'try { encrypted("AES", "00", "00") } catch (e) { r = e.message }',
        'java.security.InvalidKeyException: Invalid AES key length: 1 bytes',
      ],
    ],
    prelude,
  );
});
