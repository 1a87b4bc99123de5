import { createHash } from 'node:crypto';
import { Html, markup, pageStyle, type Content } from '../../formats/html.js';

/** Fetches the page every second and replaces the sections that have changed, unless the user is using them. */
const script = new Html(`
(async () => {
  while (document.body.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const response = document.hidden ? undefined : await fetch(location.origin + location.pathname + location.search).catch(() => undefined);
    if (!response?.ok) continue;
    const fresh = new DOMParser().parseFromString(await response.text(), 'text/html');
    for (const part of document.querySelectorAll('section')) {
      const next = fresh.getElementById(part.id);
      const isInUse = part.querySelector('input:focus') || [...part.querySelectorAll('input')].some((each) => each.value);
      if (next && !isInUse && next.innerHTML !== part.innerHTML) part.replaceWith(next);
    }
    document.body.dataset.live = fresh.body.dataset.live;
  }
})();`);

const style = new Html(`
nav a { font-weight: 700; color: inherit; text-decoration: none } a { color: #0b5cad } table { width: 100% }
.running { background: #0b5cad } .waiting, .skipped { background: #946800 } form { display: flex; gap: .4rem; margin: 0 }
pre { font-size: 12px; background: #f5f7fa; padding: .75rem; border-radius: 6px; white-space: pre-wrap; overflow-wrap: anywhere }
`);

export const pagePolicy = [
  "default-src 'none'; style-src 'unsafe-inline'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'",
  `script-src 'sha256-${createHash('sha256').update(script.text).digest('base64')}'`,
].join('; ');

/** A page of named sections, which keeps itself up to date while it `isLive`. */
export const framed = (title: string, isLive: boolean, sections: Record<string, Content>): string =>
  markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title}</title><style>${pageStyle}${style}</style></head>
<body data-live="${isLive ? 'yes' : ''}"><nav><a href="/">samovar</a></nav>
${Object.entries(sections).map(([id, content]) => markup`<section id="${id}">${content}</section>\n`)}
<script>${script}</script></body></html>
`.text;
