import { readFileSync } from 'node:fs';
import path from 'node:path';
import { XmlElement, type XmlDocument } from 'libxml2-wasm';
import { resolvePath } from '../paths.js';
import { withXml } from './document.js';

const XSL = { xsl: 'http://www.w3.org/1999/XSL/Transform' };

export interface Stylesheet {
  /** The encoding that its output declares. */
  encoding: string;
  transform(xml: string | Buffer, parameters: { name: string; value: unknown }[]): Promise<string>;
}

/** The processor's own parser takes any text, so it gets only XML that has been checked, with its entities expanded. */
const plain = (document: XmlDocument): string => document.root.toString({ format: false, noDeclaration: true });

/** A stylesheet's text, with the files that it includes named in full. */
function stylesheetText(document: XmlDocument, folder: string): string {
  for (const href of document.find('/*/xsl:include/@href | /*/xsl:import/@href', XSL))
    if (!/^\w+:/.test(href.content)) href.parent?.setAttr('href', path.resolve(folder, href.content));
  return plain(document);
}

function includedText(name: string): string {
  const file = resolvePath(name);
  return withXml(readFileSync(file), {}, (document) => stylesheetText(document, path.dirname(file)));
}

/** Compiles XSLT from a file or from text. `properties` outrank its `xsl:output`. */
export async function loadStylesheet(
  source: { file: string } | { text: string },
  properties: { name: string; value: string }[],
): Promise<Stylesheet> {
  const { Xslt, XmlParser } = await import('xslt-processor').catch(() => {
    throw new Error('XSLT needs the optional package xslt-processor. Install it with: npm install xslt-processor');
  });
  const parser = new XmlParser();
  return withXml('file' in source ? includedText(source.file) : source.text, {}, (document) => {
    const { root } = document;
    const found = document.get('/*/xsl:output', XSL);
    const output =
      found instanceof XmlElement ? found : properties.length ? root.addElement('output', root.prefix) : undefined;
    for (const { name, value } of properties) output?.setAttr(name, value);
    const setting = (name: string): string | undefined => output?.attr(name)?.value;
    const encoding = setting('encoding') ?? 'UTF-8';
    const method = setting('method');
    const isDeclared = (method ?? 'xml') === 'xml' && setting('omit-xml-declaration') !== 'yes';
    const rules = parser.xmlParse(stylesheetText(document, '.'));
    const fetchFunction = (name: string): Promise<string> => Promise.resolve(includedText(name));
    const documentLoader = (name: string): typeof rules => parser.xmlParse(includedText(name));
    return {
      encoding,
      async transform(xml, parameters) {
        const processor = new Xslt({ parameters, fetchFunction, documentLoader, escape: method !== 'text' });
        const result = await processor.xsltProcess(parser.xmlParse(withXml(xml, {}, plain)), rules);
        const isHtml = !method && /^\s*<html\b/i.test(result);
        return isDeclared && !isHtml && !result.startsWith('<?xml ')
          ? `<?xml version="1.0" encoding="${encoding}"?>${result}`
          : result;
      },
    };
  });
}
