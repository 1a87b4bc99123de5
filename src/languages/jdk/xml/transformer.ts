// The transformer without a stylesheet, which is how Java writes a DOM tree.
import { UnsupportedError } from '../../../values/errors.js';
import { Sink } from '../io/byte-streams.js';
import type { File } from '../io/file.js';
import { Writer } from '../io/text-streams.js';
import { charsetOf } from '../strings.js';
import { constants, defineClass } from '../types.js';
import { markupOf } from './markup.js';
import type { DomNode } from './nodes.js';

const INDENT_AMOUNT = /^\{http:\/\/xml\.apache\.org\/(xslt|xalan)\}indent-amount$/;

const outputKeys = {
  INDENT: 'indent',
  ENCODING: 'encoding',
  OMIT_XML_DECLARATION: 'omit-xml-declaration',
  STANDALONE: 'standalone',
  METHOD: 'method',
};

class Transformer {
  readonly #properties: Partial<Record<string, string>> = {};

  set(name: string, value: string): void {
    const key = INDENT_AMOUNT.test(name) ? 'amount' : name;
    const isKnown = key === 'method' ? value === 'xml' : key === 'amount' || Object.values(outputKeys).includes(key);
    if (!isKnown) throw new UnsupportedError(`The output property ${name}=${value} of a Transformer`);
    this.#properties[key] = value;
  }

  transform({ node }: DomSource, result: StreamResult): void {
    const { indent, amount = '4', encoding = 'UTF-8', standalone } = this.#properties;
    const indents = indent === 'yes';
    const alone = standalone ?? (node.kind === 'Document' ? 'no' : undefined);
    const declaration = `<?xml version="1.0" encoding="${encoding}"${alone ? ` standalone="${alone}"` : ''}?>`;
    const isDeclared = this.#properties['omit-xml-declaration'] !== 'yes';
    const newline = indents ? '\n' : '';
    const head = isDeclared ? declaration + (alone ? newline : '') : '';
    const { encode, decode } = charsetOf(encoding);
    const escaped = (character: string): string =>
      decode(encode(character)) === character ? character : `&#${character.codePointAt(0)};`;
    const text = head + markupOf(node, indents ? Number(amount) : undefined) + newline;
    result.write(text.replace(/\P{ASCII}/gu, escaped), encoding);
  }
}

class DomSource {
  constructor(readonly node: DomNode) {}
}

class StreamResult {
  constructor(
    readonly write: (text: string, encoding: string) => void,
    readonly writer: Writer | null = null,
  ) {}
}

function fileResult(file: File): StreamResult {
  return new StreamResult((text, encoding) => {
    const writer = Writer.over(Sink.open(file), encoding);
    writer.write(text);
    writer.close();
  });
}

declare module '../signatures.js' {
  interface Held {
    Transformer: Transformer;
    DOMSource: DomSource;
    StreamResult: StreamResult;
  }
}

const PACKAGE = 'javax.xml.transform';

defineClass('OutputKeys', `${PACKAGE}.OutputKeys`, {}, constants('String', outputKeys));

defineClass(
  'DOMSource',
  [`${PACKAGE}.dom.DOMSource`, `${PACKAGE}.Source`],
  { heldBy: DomSource },
  { 'new(Node)': (node) => new DomSource(node) },
);

defineClass(
  'StreamResult',
  `${PACKAGE}.stream.StreamResult`,
  { heldBy: StreamResult, hasEffects: true },
  {
    'new(Writer)': (writer) => new StreamResult(writer.write, writer),
    'new(OutputStream)': (sink) => new StreamResult((text, encoding) => Writer.over(sink, encoding).write(text)),
    'new(File)': fileResult,
    'Writer getWriter()': (self) => self.writer,
  },
);

defineClass(
  'Transformer',
  [`${PACKAGE}.Transformer`, `${PACKAGE}.TransformerFactory`],
  { heldBy: Transformer },
  {
    'static Transformer newInstance()': () => new Transformer(),
    'Transformer newTransformer()': () => new Transformer(),
    'void setOutputProperty(String,String)': (self, name, value) => self.set(name, value),
    'void transform(DOMSource,StreamResult)': (self, source, result) => self.transform(source, result),
  },
);
