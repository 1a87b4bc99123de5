// The attributes and texts under the nodes of an XML document's loop.
import { XmlElement, type XmlDocument } from 'libxml2-wasm';
import { declaredEncoding } from '../../../document/xml.js';
import { withXml } from '../../../formats/xml/document.js';
import { eventParser } from '../../../formats/xml/events.js';
import { fullName } from '../../../formats/xml/nodes.js';
import { readChunks } from '../../../io/file-system/input-file.js';
import type { FileSelection } from '../../../io/file-system/listing.js';
import { JaxenPaths } from '../../../languages/xpath/jaxen.js';
import { absolute } from '../../../steps/shared/documents/xml-rows.js';
import { proposalFor } from './proposal.js';
import { firstFile, SAMPLE_ROWS, sampleOf, sampling, TOO_LONG, type Sample } from './sample.js';
import { withUniqueNames, type FoundField, type SourceRequest } from './source.js';

interface XmlSettings {
  files: FileSelection[];
  loopPath: string;
  knowsNamespaces: boolean;
}

/** Of the elements that repeat inside a record, only this many become fields. */
const MAX_REPEATS = 5;

/** The sample as a whole document: it ends after its last end tag, and the elements that are open there are closed. */
function closedText({ bytes, isWhole }: Sample): string {
  const text = bytes.toString();
  if (isWhole) return text;
  const parser = eventParser();
  const open: string[] = [];
  let end = 0;
  let endTags = '';
  parser.on('opentag', ({ name }) => open.push(`</${name}>${open.at(-1) ?? ''}`));
  parser.on('closetag', () => {
    open.pop();
    end = parser.position;
    endTags = open.at(-1) ?? '';
  });
  parser.write(text);
  if (!end) throw new Error(TOO_LONG);
  return text.slice(0, end) + endTags;
}

function childrenOf(element: XmlElement): XmlElement[] {
  const children: XmlElement[] = [];
  for (let child = element.firstChild; child; child = child.next) if (child instanceof XmlElement) children.push(child);
  return children;
}

/** A plain name finds an element of the default namespace only if the step is aware of namespaces. */
const stepTo = (element: XmlElement, knowsNamespaces: boolean): string =>
  !element.namespaceUri || (knowsNamespaces && !element.prefix) ? element.name : `*[name()='${fullName(element)}']`;

/** The path of the elements that repeat most, and nearest to the root. */
function likelyLoop({ root }: XmlDocument, knowsNamespaces: boolean): string {
  let path = `/${stepTo(root, knowsNamespaces)}`;
  for (let children = childrenOf(root), below = path; children.length;) {
    const steps = children.map((child) => stepTo(child, knowsNamespaces));
    const repeated = steps.findLast((step, index) => steps[index - 1] === step);
    if (repeated) return `${below}/${repeated}`;
    const largest = children.reduce((a, b) => (childrenOf(b).length > childrenOf(a).length ? b : a));
    path = below;
    below = `${below}/${stepTo(largest, knowsNamespaces)}`;
    children = childrenOf(largest);
  }
  return path;
}

function fieldsUnder(records: XmlElement[], knowsNamespaces: boolean): FoundField[] {
  const columns = new Map<string, { name: string; texts: string[] }>();
  function note(steps: string[], names: string[], text: string): void {
    const path = steps.join('/') || '.';
    if (!columns.has(path)) columns.set(path, { name: names.join('_'), texts: [] });
    columns.get(path)?.texts.push(text);
  }
  function visit(element: XmlElement, steps: string[], names: string[]): void {
    for (const attribute of element.attrs) {
      const step = attribute.prefix ? `@*[name()='${fullName(attribute)}']` : `@${attribute.name}`;
      note([...steps, step], [...names, attribute.name], attribute.value);
    }
    const children = childrenOf(element);
    const hasText = element.content.trim() !== '' || (steps.length > 0 && !element.attrs.length);
    if (!children.length && hasText) note(steps, steps.length ? names : [element.name], element.content);
    const counts = new Map<string, number>();
    for (const child of children) {
      const step = stepTo(child, knowsNamespaces);
      const count = (counts.get(step) ?? 0) + 1;
      counts.set(step, count);
      if (count === 1) visit(child, [...steps, step], [...names, child.name]);
      else if (count <= MAX_REPEATS) visit(child, [...steps, `${step}[${count}]`], [...names, `${child.name}${count}`]);
    }
  }
  for (const record of records) visit(record, [], []);
  return withUniqueNames([...columns].map(([path, { name, texts }]) => ({ name, path, ...proposalFor(texts, true) })));
}

export async function xmlFields({ context, settings }: SourceRequest<XmlSettings>): Promise<FoundField[]> {
  const { files, loopPath, knowsNamespaces } = settings;
  const file = await firstFile(context.files, files);
  return sampling(file, async () => {
    const text = closedText(await sampleOf(readChunks(file), declaredEncoding));
    return withXml(text, {}, (tree) => {
      const paths = new JaxenPaths(knowsNamespaces ? 'default' : 'strict', false);
      const found = loopPath ? paths.nodes(absolute(loopPath), tree.root) : [];
      const records = found.filter((node) => node instanceof XmlElement).slice(0, SAMPLE_ROWS);
      if (records.length) return fieldsUnder(records, knowsNamespaces);
      const problem = loopPath ? 'The loop XPath finds no element in its start.' : 'Give the loop XPath first.';
      throw new Error(`${problem} Try ${likelyLoop(tree, knowsNamespaces)}`);
    });
  });
}
