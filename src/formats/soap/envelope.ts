// A SOAP 1.1 request, and the rows in its reply.
import type { XmlElement } from 'libxml2-wasm';
import { attempt } from '../../values/errors.js';
import type { Row, Value } from '../../values/value.js';
import { withXml } from '../xml/document.js';
import { escapeAttribute, escapeText, xmlName } from '../xml/markup.js';
import { fullName, nodeText } from '../xml/nodes.js';
import type { SoapOperation } from './wsdl.js';
import { kettleTypeOf, valueOfText } from './xsd-values.js';

export interface RequestNames {
  namespace: string;
  request: string;
  /** The elements around all the rows and around each row, or ''. */
  container: string;
  item: string;
}

/** One row's values, by the names of their elements. */
export type Arguments = [name: string, text: string | null][];

/** Kettle escapes nothing, so its users have. What is valid as an element's text is sent as it is. */
const isEscaped = (text: string): boolean =>
  !/[<&]|]]>/.test(text.replace(/<!\[CDATA\[[^]*?]]>|&(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);/g, ' '));

export function requestXml(
  rows: Arguments[],
  names: RequestNames,
  { isQualified, headerParts }: SoapOperation,
): string {
  const wrapped = (name: string, content: string): string =>
    name ? `<ns:${xmlName(name)}>${content}</ns:${name}>` : content;
  function elementOf([name, text]: Arguments[number]): string {
    const tag = `${isQualified ? 'ns:' : ''}${xmlName(name)}`;
    return text === null ? `<${tag} xsi:nil="true"/>` : `<${tag}>${isEscaped(text) ? text : escapeText(text)}</${tag}>`;
  }
  const elementsOf = (row: Arguments, isHeader: boolean): string =>
    row
      .filter(([name]) => headerParts.includes(name) === isHeader)
      .map(elementOf)
      .join('');

  const items = rows.map((row) => wrapped(names.item, elementsOf(row, false))).join('');
  return (
    '<?xml version="1.0" encoding="UTF-8"?><soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/" ' +
    `xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:ns="${escapeAttribute(names.namespace)}">` +
    `<soapenv:Header>${elementsOf(rows[0] ?? [], true)}</soapenv:Header>` +
    `<soapenv:Body>${wrapped(names.request, wrapped(names.container, items))}</soapenv:Body></soapenv:Envelope>`
  );
}

/** The reason that a reply gives for a fault, if it is one. */
export const faultIn = (reply: string): string | undefined =>
  attempt(() => withXml(reply, {}, (document) => document.get("//*[local-name() = 'faultstring']")?.content.trim()));

export interface ReplyRules {
  fields: { element: string; xsdType: string }[];
  /** The elements that give a row each, wherever they are. Otherwise the children of the response are looked at. */
  repeating: string;
  /** As in Kettle's compatible mode, each of those is a row, even if it is a field itself. */
  isCompatible: boolean;
}

const childrenOf = (element: XmlElement): XmlElement[] => element.find('*') as XmlElement[];

const hasName = (element: XmlElement, name: string): boolean => name === element.name || name === fullName(element);

/** The elements that are fields make one row together. Any other makes a row of its children, if some of those are fields. */
export function rowsOfReply(reply: string, { fields, repeating, isCompatible }: ReplyRules): Row[] {
  const isField = (element: XmlElement): boolean => fields.some((field) => hasName(element, field.element));
  function valueOf(element: XmlElement, xsdType: string): Value {
    return isCompatible || kettleTypeOf(xsdType) ? valueOfText(element.content, xsdType) : nodeText(element);
  }
  function rowsOf(elements: XmlElement[]): Row[] {
    const found = fields.map((field) => elements.findLast((element) => hasName(element, field.element)));
    return found.some(Boolean)
      ? [found.map((element, i) => (element ? valueOf(element, fields[i].xsdType) : null))]
      : [];
  }

  return withXml(reply, {}, ({ root }) => {
    const body = childrenOf(root).find(({ name }) => name === 'Body');
    if (!body) throw new Error('The reply is not a SOAP envelope.');
    const [response] = childrenOf(body);
    if (!response) return [];
    if (!repeating && fields.length === 1 && hasName(response, fields[0].element)) return [[nodeText(response)]];

    const elements = repeating
      ? (body.find('.//*') as XmlElement[]).filter((each) => hasName(each, repeating))
      : childrenOf(response);
    if (isCompatible) return elements.flatMap((element) => rowsOf(isField(element) ? [element] : childrenOf(element)));
    const firstField = elements.findIndex(isField);
    const records = firstField < 0 ? elements : elements.slice(0, firstField);
    return [...records.flatMap((record) => rowsOf(childrenOf(record))), ...rowsOf(elements)];
  });
}
