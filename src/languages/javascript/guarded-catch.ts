import { tokenizer, tokTypes, type Token } from 'acorn';

const openers = [tokTypes.parenL, tokTypes.braceL, tokTypes.dollarBraceL];
const closers = [tokTypes.parenR, tokTypes.braceR];

interface Clause {
  name: string;
  /** Its source from the end of the name to the closing bracket: blanks, or `if` and a condition. */
  guard: string;
  /** Its source from there to the end of its block. */
  body: string;
}

/** The catch clauses that start `source`, and where the last of them ends. */
function clausesIn(source: string): { clauses: Clause[]; end: number } {
  const tokens = tokenizer(source, { ecmaVersion: 2022 });
  const closing = (): Token => {
    for (let depth = 1; ;) {
      const token = tokens.getToken();
      if (token.type === tokTypes.eof) throw new SyntaxError('A bracket is not closed.');
      if (openers.includes(token.type)) depth++;
      if (closers.includes(token.type) && --depth === 0) return token;
    }
  };
  const clauses: Clause[] = [];
  let end = 0;
  while (tokens.getToken().type === tokTypes._catch) {
    tokens.getToken();
    const name = tokens.getToken();
    const bracket = closing();
    tokens.getToken();
    // The line breaks before a clause go with it, so that no line moves.
    const breaks = source.slice(end, name.start).replace(/[^\n]/g, '');
    end = closing().end;
    const guard = source.slice(name.end, bracket.start);
    clauses.push({ name: breaks + source.slice(name.start, name.end), guard, body: source.slice(bracket.end, end) });
  }
  return { clauses, end };
}

/**
 * Rewrites Rhino's `catch (e if condition) {}` and the clauses after it as one plain clause. `source` starts at the
 * first `catch`. Gives undefined if the clauses cannot be read.
 */
export function withoutGuard(source: string): string | undefined {
  try {
    const { clauses, end } = clausesIn(source);
    const chain = clauses.reduceRight((otherwise, { name, guard, body }) => {
      const action = /^\s*if\b/.test(guard) ? `if (${guard.replace('if', '')}) ${body} else ${otherwise}` : body;
      return `{ let ${name} = $caught; ${action} }`;
    }, 'throw $caught;');
    return `catch ($caught) ${chain}${source.slice(end)}`;
  } catch {
    return undefined;
  }
}
