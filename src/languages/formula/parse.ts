import { Decimal } from '../../values/decimal.js';
import { ValueError } from '../../values/value.js';

export type Term =
  | { kind: 'constant'; value: Decimal | string | null }
  | { kind: 'field'; name: string }
  /** An operator is a call of a function that is named by the operator's symbol. */
  | { kind: 'call'; name: string; terms: Term[] };

const TOKEN =
  /\s*((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|"(?:[^"]|"")*"|\[(?:"(?:[^"]|"")*"|[^\]]*)]|[A-Za-z_][\w.]*|<>|[<>]=|\S)/gy;

/** The binary operators, from the lowest precedence to the highest. */
const precedenceLevels = [['=', '<>', '<', '<=', '>', '>='], ['&'], ['+', '-'], ['*', '/'], ['^']];
const MAX_DEPTH = 300;
const MAX_TOKENS = 20_000;

const unquoted = (text: string): string => text.slice(1, -1).replaceAll('""', '"');
const call = (name: string, ...terms: Term[]): Term => ({ kind: 'call', name, terms });

export function parseFormula(text: string): Term {
  const tokens = Array.from(text.trimEnd().matchAll(TOKEN), (match) => ({
    text: match[1],
    end: match.index + match[0].length,
  }));
  let place = 0;
  let depth = 0;

  const fail = (reason: string): never => {
    throw new ValueError(`The formula ${text.length > 200 ? `${text.slice(0, 200)}...` : text} ${reason}.`);
  };

  const unexpected = (wanted: string): never => {
    const token = tokens.at(place);
    return fail(
      token
        ? `has ${token.text} at character ${token.end - token.text.length + 1}, where ${wanted} should be`
        : `ends where ${wanted} should be`,
    );
  };

  const take = (...symbols: string[]): string | undefined =>
    symbols.includes(tokens[place]?.text) ? tokens[place++].text : undefined;

  function operation(level = 0): Term {
    if (level === precedenceLevels.length) return operand();
    const outerDepth = depth;
    let left = operation(level + 1);
    for (let operator; (operator = take(...precedenceLevels[level])); depth++)
      left = call(operator, left, operation(level + 1));
    depth = outerDepth;
    return left;
  }

  function operand(): Term {
    if (++depth > MAX_DEPTH) fail(`is nested more than ${MAX_DEPTH} deep`);
    const operator = take('-', '+');
    let term = operator ? call(`prefix ${operator}`, operand()) : primary();
    if (take('%')) term = call('%', term);
    depth--;
    return term;
  }

  /** Parses terms up to a closing bracket. An omitted term is blank. */
  function list(closingBracket: string, ...separators: string[]): Term[] {
    const terms: Term[] = [];
    if (take(closingBracket)) return terms;
    do
      terms.push(
        [closingBracket, ...separators].includes(tokens[place]?.text) ? { kind: 'constant', value: null } : operation(),
      );
    while (take(...separators));
    return take(closingBracket) ? terms : unexpected(`; or ${closingBracket}`);
  }

  function primary(): Term {
    if (take('(')) {
      const inner = operation();
      return take(')') ? inner : unexpected(')');
    }
    if (take('{')) return call('{}', ...list('}', ';', '|'));
    const token = tokens[place]?.text ?? '';
    const isCall = /^[A-Za-z_]/.test(token) && tokens[place + 1]?.text === '(';
    const value = /^"./s.test(token) ? unquoted(token) : Decimal.parse(token);
    if (value === undefined && !isCall && !/^\[./s.test(token)) unexpected('a value');
    place += isCall ? 2 : 1;
    if (isCall) return call(token.toUpperCase(), ...list(')', ';'));
    if (value !== undefined) return { kind: 'constant', value };
    const name = token.slice(1, -1);
    return { kind: 'field', name: /^".*"$/s.test(name) ? unquoted(name) : name };
  }

  if (tokens.length > MAX_TOKENS) fail('is too long');
  take('=');
  const formula = operation();
  return place < tokens.length ? unexpected('an operator') : formula;
}
