import { createHash } from 'node:crypto';

/** Markup that is safe to put in a page as it is. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  return (content as string | number)
    .toString()
    .replace(/[&<>"']|[\0-\x08\v\f\x0e-\x1f]/g, (character) =>
      character < ' ' ? '\uFFFD' : `&#${character.charCodeAt(0)};`,
    );
}

/** A template tag for HTML and SVG. It escapes every value that is not already `Html`. */
export const markup = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(parts.map((part, i) => (i ? render(values[i - 1]) : '') + part).join(''));

/** A table whose first row is its heading. `alignment` has an `r` for each column of numbers. */
export function htmlTable([heading, ...rows]: readonly (readonly Content[])[], alignment = ''): Html {
  const side = (i: number): string => (alignment[i] === 'r' ? 'number' : '');
  return markup`<table><tr>${heading.map((cell, i) => markup`<th class="${side(i)}">${cell}</th>`)}</tr>${rows.map(
    (row) => markup`<tr>${row.map((cell, i) => markup`<td class="${side(i)}">${cell}</td>`)}</tr>`,
  )}</table>`;
}

const pageStyle = new Html(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; max-width: 1100px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.1rem; margin-top: 2rem }
table { border-collapse: collapse; margin: .5rem 0 } th { text-align: left; color: #52606d; font-weight: 600 }
th, td { padding: .25rem .75rem .25rem 0; border-bottom: 1px solid #e4e7eb; vertical-align: top; overflow-wrap: break-word }
.number { text-align: right; font-variant-numeric: tabular-nums }
svg { max-width: 100%; height: auto; border: 1px solid #e4e7eb; border-radius: 6px }
summary { cursor: pointer; padding: .2rem 0; overflow-wrap: anywhere } details[open] { margin-bottom: 1.5rem }
.badge { display: inline-block; min-width: 7.5em; text-align: center; border-radius: 4px; font-size: .85em; color: #fff; background: #52606d }
.ready, .succeeded { background: #18794e } .needs-setup { background: #946800 } .unsupported, .failed { background: #c62a2f }
`);

/** A self-contained page, whose security policy forbids it to load anything, or to run any script but `script`. */
export function page(title: string, body: Content, script?: string): string {
  const allowed = script ? `; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'` : '';
  const policy = `default-src 'none'; style-src 'unsafe-inline'${allowed}`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="${policy}"><title>${title}</title><style>${pageStyle}</style></head>
<body>${body}${script && markup`<script>${new Html(script)}</script>`}</body></html>
`.text;
}
