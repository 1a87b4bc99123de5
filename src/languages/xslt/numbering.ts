import { axes, type TreeNode } from '../xpath/tree.js';

type Test = (node: TreeNode) => boolean;

const ROMAN = Object.entries({
  M: 1000,
  CM: 900,
  D: 500,
  CD: 400,
  C: 100,
  XC: 90,
  L: 50,
  XL: 40,
  X: 10,
  IX: 9,
  V: 5,
  IV: 4,
  I: 1,
});

function roman(value: number): string {
  const found = ROMAN.find(([, amount]) => amount <= value);
  return found ? found[0] + roman(value - found[1]) : '';
}

const letters = (value: number): string =>
  value > 0 ? letters(Math.floor((value - 1) / 26)) + String.fromCharCode(65 + ((value - 1) % 26)) : '';

/** Returns a node's position among the nodes that `xsl:number` counts, one number for each level. */
export function positionOf(node: TreeNode, level: string, counts: Test, restarts: Test): number[] {
  const isAny = level === 'any';
  const before = [...axes['ancestor-or-self'](node), ...(isAny ? axes.preceding(node) : [])].sort(
    (a, b) => b.order - a.order,
  );
  const start = before.findIndex(restarts);
  const counted = before.slice(0, start < 0 ? undefined : start + 1).filter(counts);
  if (isAny) return [counted.length];
  return counted
    .slice(0, level === 'multiple' ? undefined : 1)
    .reverse()
    .map((each) => axes['preceding-sibling'](each).filter(counts).length + 1);
}

function formatNumber(value: number, token: string): string {
  if (/^a$/i.test(token)) return letters(value);
  return /^i$/i.test(token) ? roman(value) : String(value).padStart(token.length, '0');
}

export function formatNumbers(values: number[], format: string): string {
  const parts = format.split(/([\p{L}\p{N}]+)/u);
  const count = (parts.length - 1) / 2;
  const texts = values.map((value, i) => {
    const at = 2 * Math.min(i, count - 1);
    const token = parts.at(at + 1) || '1';
    const digits = formatNumber(value, token);
    const text = /[ai]/.test(token) ? digits.toLowerCase() : digits;
    if (i === 0) return text;
    return (at > 0 ? parts[at] : '.') + text;
  });
  return parts[0] + texts.join('') + (count ? parts[parts.length - 1] : '');
}
