import { longOf } from '../../values/long.js';
import { BOOLEAN, CHAR, DOUBLE, FLOAT, INT, LONG, STRING } from './conversions.js';
import { NULL, type Code, type Program } from './program.js';
import type { Node } from './syntax.js';

const escapes: Partial<Record<string, string>> = {
  n: '\n',
  t: '\t',
  r: '\r',
  b: '\b',
  f: '\f',
  '"': '"',
  "'": "'",
  '\\': '\\',
};

const unescaped = (node: Node): string =>
  node.text
    .slice(1, -1)
    .replace(
      /\\(?:u+([\da-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))/g,
      (written, hex?: string, octal?: string, letter = '') =>
        (hex ?? octal)
          ? String.fromCharCode(parseInt((hex ?? octal) as string, hex ? 16 : 8))
          : (escapes[letter as string] ?? node.fail(`${written} is not an escape`)),
    );

function integerLiteral(node: Node, program: Program): Code {
  const isLong = /l$/i.test(node.text);
  const digits = node.text.replace(/_|l$/gi, '').replace(/^0(?=\d)/, '0o');
  const value = /^0o.*[89]/.test(digits) ? node.fail(`${node.text} is not an octal number`) : BigInt(digits);
  const bits = isLong ? 64 : 32;
  if (value > 2n ** BigInt(digits.startsWith('0') ? bits : bits - 1)) node.fail(`${node.text} is too large`);
  return { text: program.constant(longOf(BigInt.asIntN(bits, value))), type: isLong ? LONG : INT, isLiteral: true };
}

function floatingPointLiteral(node: Node, program: Program): Code {
  if (/^0x/i.test(node.text)) node.refuse();
  const value = parseFloat(node.text.replaceAll('_', ''));
  return /f$/i.test(node.text)
    ? { text: program.constant(Math.fround(value)), type: FLOAT }
    : { text: program.constant(value), type: DOUBLE };
}

export const literals: Partial<Record<string, (node: Node, program: Program) => Code>> = {
  IntegerLiteral: integerLiteral,
  FloatingPointLiteral: floatingPointLiteral,
  BooleanLiteral: ({ text }) => ({ text, type: BOOLEAN }),
  CharacterLiteral: (node) => ({ text: String(unescaped(node).charCodeAt(0)), type: CHAR, isLiteral: true }),
  StringLiteral: (node, program) => ({ text: program.constant(unescaped(node)), type: STRING }),
  null: () => ({ text: 'null', type: NULL }),
};
