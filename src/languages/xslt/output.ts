import { attribute, escapeText } from '../../formats/xml/markup.js';
import { cdata } from '../../values/escape.js';
import type { Namespaces, TreeNode } from '../xpath/tree.js';

/** The attributes of `xsl:output`. */
export type OutputRules = Partial<Record<string, string>>;

const EMPTY_IN_HTML = /^(area|base|basefont|br|col|frame|hr|img|input|isindex|link|meta|param)$/i;

/** Returns the namespace declarations that an element needs and its ancestors do not have. */
function declarationsOf(element: TreeNode, inherited: Namespaces): [string, string][] {
  const needed = { ...element.namespaces };
  for (const { name, uri, kind } of [element, ...element.attributes])
    if (name.includes(':') || kind === 'element') needed[name.slice(0, Math.max(0, name.indexOf(':')))] = uri;
  return Object.entries(needed).filter(([prefix, uri]) => prefix !== 'xml' && inherited[prefix] !== uri);
}

export function serialize(root: TreeNode, rules: OutputRules): string {
  const first = root.elements.at(0);
  const method = rules.method ?? (first?.name.toLowerCase() === 'html' && !first.uri ? 'html' : 'xml');
  if (method === 'text') return root.text;
  const isHtml = method === 'html';
  const newline = rules.indent === 'yes' ? '\n' : '';
  const contentType = `${rules['media-type'] ?? 'text/html'}; charset=${rules.encoding ?? 'UTF-8'}`;
  const inCdata = rules['cdata-section-elements']?.split(/\s+/) ?? [];

  function write(node: TreeNode, inherited: Namespaces): string {
    const { kind, name, value, children } = node;
    const within = node.parent?.name ?? '';
    if (kind === 'comment') return `<!--${value}-->`;
    if (kind === 'processing-instruction') return `<?${name} ${value}${isHtml ? '' : '?'}>`;
    if (kind === 'text') {
      if (node.isRaw || (isHtml && /^(script|style)$/i.test(within))) return value;
      return inCdata.includes(within) ? cdata(value) : escapeText(value);
    }
    const declared = declarationsOf(node, inherited);
    const inScope = { ...inherited, ...Object.fromEntries(declared) };
    const start = `<${name}${declared.map(([prefix, uri]) => attribute(prefix ? `xmlns:${prefix}` : 'xmlns', uri)).join('')}${node.attributes.map((each) => attribute(each.name, each.value)).join('')}`;
    const meta =
      isHtml && /^head$/i.test(name) ? `${newline}<META http-equiv="Content-Type" content="${contentType}">` : '';
    if (!children.length && !meta) {
      if (!isHtml) return `${start}/>`;
      return EMPTY_IN_HTML.test(name) ? `${start}>` : `${start}></${name}>`;
    }
    const gap = children.some((child) => child.kind === 'text') ? '' : newline;
    return `${start}>${meta}${children.map((child) => gap + write(child, inScope)).join('')}${gap}</${name}>`;
  }

  const system = rules['doctype-system'];
  const publicId = rules['doctype-public'];
  const source = `${publicId ? `PUBLIC "${publicId}"` : 'SYSTEM'}${system ? ` "${system}"` : ''}`;
  const doctype = first && (system || (isHtml && publicId)) ? `<!DOCTYPE ${first.name} ${source}>\n` : '';
  const standalone = rules.standalone ? attribute('standalone', rules.standalone) : '';
  const header =
    isHtml || rules['omit-xml-declaration'] === 'yes'
      ? ''
      : `<?xml version="1.0" encoding="${rules.encoding ?? 'UTF-8'}"${standalone}?>`;
  return header + doctype + root.children.map((child) => write(child, { '': '' })).join('') + newline;
}
