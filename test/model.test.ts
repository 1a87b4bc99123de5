import fc from 'fast-check';
import { XMLValidator } from 'fast-xml-parser';
import { describe, expect, test } from 'vitest';
import { FileError } from '../src/values/errors.js';
import { isPlainXml } from '../src/document/plain-xml.js';
import { decryptPassword, encryptPassword, keepSecret, maskSecrets } from '../src/project/secrets.js';
import { Variables } from '../src/project/variables.js';
import { definitionOf } from '../src/project/workspace.js';
import { textAt } from '../src/document/xml.js';
import { parseXml } from '../src/io/text/xml-file.js';
import { grid, ktr } from './support/files.js';

const parse = (text) => parseXml(Buffer.from(text), 'a.ktr');

describe('loading', () => {
  test('text keeps its blanks, zeros and escaped characters', () => {
    const root = parse('<a><b> 007 </b><C>&#x2f;&#47;&#xd;&amp;lt;</C><d><![CDATA[<&amp;>]]></d><e>1\r\n2</e></a>');
    expect(['b', 'c', 'd', 'e'].map((tag) => textAt(root, tag))).toEqual([' 007 ', '//\r&lt;', '<&amp;>', '1\n2']);
  });

  test.each([
    ['a byte order mark', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['a declared encoding', (text) => Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${text}`, 'latin1')],
  ])('%s is read', (_, save) => {
    expect(textAt(parseXml(save('<a><b>é</b></a>'), 'a.ktr'), 'b')).toBe('é');
  });

  test.each([
    ['', /a\.ktr:1: The file is empty/],
    ['id,name\n1,a', /not XML/],
    ['<a>\n<<<<<<< HEAD\n<b/>\n=======\n>>>>>>> x\n</a>', /a\.ktr:2: .*conflict markers/],
    ['<a>\n<b>\n</a>', /a\.ktr:3: .*not well-formed/],
    ['<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', /declares entities/],
    ['<a>'.repeat(5000) + '</a>'.repeat(5000), /nested/i],
    ['<html></html>', /not a Kettle file/],
  ])('a bad file gets its line and cause (%#)', (text, message) => {
    expect(() => definitionOf(parse(text), 'a.ktr')).toThrow(message);
  });

  test('a damaged file loads or gets an error that names it', () => {
    const source = ktr([grid('in', ['id:Integer'], [[1]]), { name: 'out', type: 'Dummy' }]);
    const damage = fc.tuple(fc.nat(source.length), fc.nat(30), fc.stringMatching(/^[<>/&#;!?[\]"a-]{0,8}$/));
    fc.assert(
      fc.property(damage, ([at, removed, inserted]) => {
        try {
          return (
            definitionOf(parse(source.slice(0, at) + inserted + source.slice(at + removed)), 'a.ktr').kind ===
            'transformation'
          );
        } catch (error) {
          return error instanceof FileError;
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

test('variables expand in all three forms, and unknown ones stay', () => {
  const variables = new Variables(Object.entries({ A: 'x${B}', B: '$&', SELF: 'a${SELF}' }));
  expect(variables.expand('${A} %%B%% $[41,42] ${a} ${open')).toBe('x$& $& AB ${a} ${open');
  expect(() => variables.expand('${SELF}')).not.toThrow();
});

test('passwords are read as Kettle writes them, and masked once known', () => {
  expect(decryptPassword('Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde')).toBe('password');
  fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme' }).filter((text) => text[0] !== '\0'),
      (text) => decryptPassword(encryptPassword(text)) === text,
    ),
    { seed: 1 },
  );
  keepSecret('hunter2.long');
  expect(maskSecrets('bad hunter2.long at mysql://u:p@ss@h/db?Password=x')).toBe(
    'bad *** at mysql://u:***@h/db?Password=***',
  );
  // It is not kept, or it would be hidden in the logs of all later tests in this process.
  const others = ['password'];
  expect(maskSecrets('postgresql://h/db?sslpassword=x', others)).toBe('postgresql://h/db?sslpassword=***');
  expect(maskSecrets('db?password=x', others)).toBe('db?password=***');
});

test('XML that passes as plain is well-formed', () => {
  const pieces = [
    '<a>',
    '</a>',
    '<A>',
    '</A>',
    '<b/>',
    '<b />',
    '<a>x</a>',
    '\n ',
    'x',
    '&',
    '&lt;',
    '&#x2f;',
    '<',
    '>',
    '<1>',
    '<a b>',
  ];
  let plain = 0;
  const holds = (parts) => {
    const source = `<?xml version="1.0"?>\n<a>${parts.join('')}</a>`;
    return !isPlainXml(source) || (plain++, XMLValidator.validate(source) === true);
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), holds), { seed: 1, numRuns: 5000 });
  expect(plain).toBeGreaterThan(100);
});
