// The items of an RSS or Atom feed.
import type { XmlElement } from 'libxml2-wasm';
import { escapeHtml, unescapeHtml } from '../../values/escape.js';
import { withXml } from './document.js';
import { nodeText } from './nodes.js';

export interface FeedItem {
  title?: string;
  link?: string;
  html?: string;
  comments?: string;
  guid?: string;
  published?: number;
}

export class NotAFeedError extends Error {}

/** The children of that name, in the element's own namespace. */
const childrenOf = (parent: XmlElement, name: string): XmlElement[] =>
  (parent.find(`*[local-name() = '${name}']`) as XmlElement[]).filter(
    ({ namespaceUri }) => namespaceUri === parent.namespaceUri,
  );

const textIn = (parent: XmlElement, name: string): string | undefined =>
  childrenOf(parent, name).at(-1)?.content.trim() || undefined;

/** The text of some HTML, with single blanks in the place of its tags. */
export const textOfHtml = (html: string): string =>
  unescapeHtml(html.replace(/<\/?[a-z!][^<>]*>/gi, ' '))
    .replace(/[ \t\r\n]+/g, ' ')
    .trim();

const timeOf = (text = ''): number | undefined => Date.parse(text) || undefined;

function rssItem(item: XmlElement): FeedItem {
  const guid = textIn(item, 'guid');
  const isLink = childrenOf(item, 'guid').at(-1)?.attr('isPermaLink')?.value === 'true';
  const link = (isLink && guid) || textIn(item, 'link');
  const published = timeOf(textIn(item, 'pubDate') ?? item.get("*[local-name() = 'date']")?.content.trim());
  return {
    title: textIn(item, 'title')?.replace(/[ \t\r\n]+/g, ' '),
    link,
    html: textIn(item, 'description'),
    comments: textIn(item, 'comments'),
    guid: guid ?? link,
    published,
  };
}

/** One of Atom's texts as HTML. Its `type` says whether it is plain, escaped HTML or XHTML. */
function htmlIn(entry: XmlElement, name: string): string {
  const element = childrenOf(entry, name).at(-1);
  const type = element?.attr('type')?.value ?? '';
  if (!element) return '';
  if (type.includes('xhtml'))
    return element
      .find('node()')
      .map((node) => nodeText(node))
      .join('')
      .trim();
  return type.includes('html') ? element.content.trim() : escapeHtml(element.content.trim());
}

function atomEntry(entry: XmlElement): FeedItem {
  const link = childrenOf(entry, 'link')
    .findLast((each) => (each.attr('rel')?.value ?? 'alternate') === 'alternate')
    ?.attr('href')?.value;
  const summary = htmlIn(entry, 'summary');
  const content = htmlIn(entry, 'content');
  return {
    title: textOfHtml(htmlIn(entry, 'title')) || undefined,
    link,
    html: (content.length > summary.length ? content : summary) || undefined,
    guid: textIn(entry, 'id') ?? link,
    published: timeOf(['published', 'issued', 'updated', 'modified'].map((name) => textIn(entry, name)).find(Boolean)),
  };
}

export const readFeed = (bytes: Buffer): FeedItem[] =>
  withXml(bytes, {}, ({ root }) => {
    if (root.name === 'feed') return childrenOf(root, 'entry').map(atomEntry);
    if (root.name !== 'rss' && root.name !== 'RDF') throw new NotAFeedError('It is neither an RSS nor an Atom feed.');
    return (root.find("*[local-name() = 'item'] | */*[local-name() = 'item']") as XmlElement[]).map(rssItem);
  });
