// What a call needs from the WADL in which a REST service describes itself.
import type { XmlElement } from 'libxml2-wasm';
import { withXml } from './document.js';

const named = (tag: string): string => `*[local-name() = '${tag}']`;

/** The names of each endpoint's query parameters, by its method and its path after `/api`, such as `POST /repo/files`. */
export function queryParameters(wadl: Buffer): Map<string, string[]> {
  return withXml(wadl, {}, ({ root }) => {
    const methods = root.find(`//${named('resource')}/${named('method')}`) as XmlElement[];
    return new Map(
      methods.map((method) => {
        const textsAt = (path: string): string[] => method.find(path).map(({ content }) => content);
        const segments = textsAt(`ancestor::${named('resource')}/@path`).flatMap((path) => path.split('/'));
        const endpoint = `${textsAt('@name')[0]} /${segments.filter(Boolean).join('/')}`;
        return [endpoint, textsAt(`${named('request')}/${named('param')}/@name`)];
      }),
    );
  });
}
