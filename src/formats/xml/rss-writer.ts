// The text of RSS 2.0 feeds, laid out as Kettle's two ways of writing them do.
import { javaDoubleText } from '../../values/digits.js';
import { trim } from '../../values/text.js';
import { attribute, escapeText } from './markup.js';

/** An element, with its text or its children. One whose text is null is left out. */
export type FeedElement = [name: string, content: string | null | FeedElement[]];

export interface FeedStyle {
  lineEnd: string;
  /** What follows the XML declaration, and the root element. */
  gaps: [string, string];
  emptyTagEnd: string;
  /** Whether an element without text has an end tag. */
  endsBlankText: boolean;
  tidy(text: string): string;
}

export const standardStyle: FeedStyle = {
  lineEnd: '\r\n',
  gaps: ['', '\r\n'],
  emptyTagEnd: ' />',
  endsBlankText: false,
  tidy: (text) => escapeText(trim(text, 'both')).replaceAll('\n', '\r\n'),
};

export const customStyle: FeedStyle = {
  lineEnd: '\n',
  gaps: ['\n', ''],
  emptyTagEnd: '/>',
  endsBlankText: true,
  tidy: (text) =>
    escapeText(
      text
        .split(/[ \t\n\r\f]+/)
        .filter(Boolean)
        .join(' '),
    ),
};

export const standardNamespaces = {
  dc: 'http://purl.org/dc/elements/1.1/',
  georss: 'http://www.georss.org/georss',
  geo: 'http://www.w3.org/2003/01/geo/wgs84_pos#',
};

/** The lines of some elements of the channel. */
export function elementLines(elements: FeedElement[], style: FeedStyle, indent = '    '): string {
  const lines = elements.map(([name, content]) => {
    if (content === null) return '';
    const isText = typeof content === 'string';
    const inner = isText ? style.tidy(content) : elementLines(content, style, `${indent}  `);
    if (!inner && !(isText && style.endsBlankText)) return `${indent}<${name}${style.emptyTagEnd}${style.lineEnd}`;
    return `${indent}<${name}>${isText ? inner : style.lineEnd + inner + indent}</${name}>${style.lineEnd}`;
  });
  return lines.join('');
}

/** What comes before and after the channel's elements. */
export function feedFrame(encoding: string, namespaces: string[][], { lineEnd, gaps }: FeedStyle): [string, string] {
  const declared = namespaces.map(([prefix, uri]) => attribute(prefix ? `xmlns:${prefix}` : 'xmlns', uri)).join('');
  return [
    `<?xml version="1.0"${attribute('encoding', encoding)}?>${lineEnd}${gaps[0]}<rss${declared} version="2.0">${lineEnd}  <channel>${lineEnd}`,
    `  </channel>${lineEnd}</rss>${lineEnd}${gaps[1]}`,
  ];
}

export const rssDate = (instant: number | null): string | null =>
  instant === null ? null : new Date(instant).toUTCString();

export const dublinCoreDate = (instant: number | null): string | null =>
  instant === null ? null : new Date(instant).toISOString().replace(/\.\d+/, '');

/** As in Kettle, a coordinate that is no number is 0. */
export function pointElements(latitude: string | null, longitude: string | null, isW3c: boolean): FeedElement[] {
  if (latitude === null || longitude === null) return [];
  const [lat, long] = [latitude, longitude].map((text) => javaDoubleText(Number(text.replace(',', '.')) || 0));
  if (!isW3c) return [['georss:point', `${lat} ${long}`]];
  return [
    ['geo:lat', lat],
    ['geo:long', long],
  ];
}
