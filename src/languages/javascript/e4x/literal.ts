/** One token of markup, or the brace that opens an embedded expression. */
const TOKEN = /<!\[CDATA\[[^]*?]]>|<!--[^]*?-->|<\?[^]*?\?>|<\/?|\/?>|[^]/y;
const EMBEDDED = /\{(?:"[^"]*"|'[^']*'|[^}"'])*}/y;
const QUOTED = /"[^"]*"|'[^']*'/y;

function matchAt(pattern: RegExp, text: string, place: number): string | undefined {
  pattern.lastIndex = place;
  return pattern.exec(text)?.[0];
}

/**
 * Rewrites the E4X literal at the start of `source` as a call of `helper`, keeping the number of lines. The call's
 * arguments alternate between markup and embedded values. Returns undefined if the literal is not closed.
 */
export function rewriteXmlLiteral(source: string, helper: string): string | undefined {
  let call = '';
  let markup = '';
  let tag = '';
  let depth = 0;

  const takeMarkup = (): string => {
    const text = JSON.stringify(markup) + markup.replace(/[^\n]/g, '');
    markup = '';
    return text;
  };

  for (let place = 0; place < source.length;) {
    const token: string = (tag && matchAt(QUOTED, source, place)) || (matchAt(TOKEN, source, place) ?? '');
    if (token === '{') {
      const embedded = matchAt(EMBEDDED, source, place);
      if (!embedded) return undefined;
      const quote = tag && /=\s*$/.test(markup) ? '"' : '';
      markup += quote;
      call += `${takeMarkup()}, (${embedded.slice(1, -1)}), `;
      markup = quote;
      place += embedded.length;
      continue;
    }
    markup += token;
    place += token.length;
    if (token === '<' || token === '</') tag = token;
    if (!tag || (token !== '>' && token !== '/>')) continue;
    if (token === '>') depth += tag === '<' ? 1 : -1;
    tag = '';
    if (depth === 0) return `${helper}(${call}${takeMarkup()})${source.slice(place)}`;
  }

  return undefined;
}
