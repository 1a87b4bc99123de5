import { tokenizer, tokTypes, type Token } from 'acorn';

const openers = [tokTypes.parenL, tokTypes.braceL, tokTypes.dollarBraceL];
const closers = [tokTypes.parenR, tokTypes.braceR];

interface Clause {
  name: string;
  /** The source between the name and the closing parenthesis: either white space, or `if` and a condition. */
  guard: string;
  /** The source from the closing parenthesis to the end of the block. */
  body: string;
}

/** Reads the catch clauses at the start of `source`, and finds where the last one ends. */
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
    // Keep the line breaks before each clause, so that line numbers stay correct.
    const breaks = source.slice(end, name.start).replace(/[^\n]/g, '');
    end = closing().end;
    const guard = source.slice(name.end, bracket.start);
    clauses.push({ name: breaks + source.slice(name.start, name.end), guard, body: source.slice(bracket.end, end) });
  }

  return { clauses, end };
}

/**
 * Rewrites Rhino's `catch (e if condition) {}`, and the clauses after it, as one standard clause. `source` starts at
 * the first `catch`. Returns undefined if the clauses cannot be parsed.
 */
export function rewriteGuardedCatch(source: string): string | undefined {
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
