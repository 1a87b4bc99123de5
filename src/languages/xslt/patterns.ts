import { XPATH_TOKEN } from '../xpath/compile.js';

/** XSLT's default priority of a pattern, whose tokens are separated by spaces. */
function defaultPriority(pattern: string): number {
  const test = pattern.replace(/^(@|(child|attribute) ::) /, '');
  if (/^\*$|^\S+ \( \)$/.test(test)) return -0.5;
  if (/^\S+:\*$/.test(test)) return -0.25;
  return /^[^\s/]+$|^processing-instruction \( \S+ \)$/.test(test) ? 0 : 0.5;
}

/** Splits an XSLT pattern at each top-level `|`, and gives each alternative its default priority. */
export function alternativesOf(pattern: string): { path: string; priority: number }[] {
  const parts: string[][] = [[]];
  let depth = 0;
  for (const token of pattern.match(XPATH_TOKEN) ?? []) {
    if ('(['.includes(token)) depth++;
    if (')]'.includes(token)) depth--;
    if (token === '|' && !depth) parts.push([]);
    else parts[parts.length - 1].push(token);
  }
  return parts.map((tokens) => {
    const text = tokens.join(' ');
    return { path: /^(\/|key \()/.test(text) ? text : `//${text}`, priority: defaultPriority(text) };
  });
}
