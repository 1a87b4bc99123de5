import { exactOperators } from '../large-numbers.js';
import { isXmlName, Namespace, QName, XmlName } from './names.js';
import { copyOf, defaultSettings, escaped, markupOf, type Scope, type Settings } from './nodes.js';
import { parseNodes } from './parse.js';
import { listOf, nodesIn } from './values.js';

/** A class that scripts can call with or without `new`. */
function scriptClass(make: (...values: unknown[]) => object, isInstance: (value: unknown) => boolean): object {
  // An arrow function could not be called with `new`.
  function Class(...values: unknown[]): object {
    return make(...values);
  }
  return Object.defineProperty(Class, Symbol.hasInstance, { value: isInstance });
}

const uriOf = (value: unknown): string => String(value instanceof XmlName ? value.uri : value);

function namespaceOf(...values: unknown[]): Namespace {
  const [first = '', uri] = values;
  if (values.length > 1) return new Namespace(uriOf(uri), isXmlName(first) || first === '' ? String(first) : undefined);
  return first instanceof Namespace ? first : new Namespace(uriOf(first));
}

/** The E4X state of one realm. */
export class XmlScope implements Scope {
  space: unknown = '';

  /** The class `XML`, whose properties are the settings. */
  readonly settings: Settings = Object.assign(
    scriptClass(
      (source) => this.parse(source),
      (value) => nodesIn(value) !== undefined,
    ),
    defaultSettings,
    {
      settings: () => ({ ...this.settings }),
      defaultSettings: () => ({ ...defaultSettings }),
      setSettings: (given?: Settings) => {
        Object.assign(this.settings, given ?? defaultSettings);
      },
    },
  );

  get globals(): object {
    return {
      XML: this.settings,
      XMLList: this.settings,
      Namespace: scriptClass(namespaceOf, (value) => value instanceof Namespace),
      QName: scriptClass(
        (...values) => this.#nameOf(values),
        (value) => value instanceof QName,
      ),
      isXMLName: isXmlName,
    };
  }

  parse(source: unknown): object {
    return listOf(nodesIn(source)?.map(copyOf) ?? parseNodes(String((source as string | null) ?? ''), this));
  }

  /** Builds an XML literal from alternating markup and embedded values. A value that is not XML is inserted as text. */
  literal(...parts: unknown[]): object {
    const embedded = (value: unknown): string => {
      const nodes = nodesIn(value);
      return nodes ? markupOf(nodes) : escaped(String(value)).replaceAll('>', '&gt;').replaceAll('"', '&quot;');
    };
    return this.parse(
      parts
        .map((part, i) => (i % 2 ? embedded(part) : part))
        .join('')
        .replace(/^<>|<\/>$/g, ''),
    );
  }

  /** `+`, which joins two XML values into a list. */
  add(a: unknown, b: unknown): unknown {
    const left = nodesIn(a);
    const right = nodesIn(b);
    return left && right ? listOf([...left, ...right]) : exactOperators.plus(a, b);
  }

  /** Builds the property name for `space::name`. `operators` holds the marks that come before it. */
  qualify(operators: string, space: unknown, name: unknown): string {
    return `${operators}${String(space)}::${String(name)}`;
  }

  #nameOf(values: unknown[]): QName {
    const name = (values.at(-1) ?? '') as QName | string;
    const localName = name instanceof QName ? name.localName : String(name);
    const [space] = values;
    if (values.length > 1 && space !== undefined) return new QName(space === null ? null : uriOf(space), localName);
    return name instanceof QName ? name : new QName(localName === '*' ? null : String(this.space), localName);
  }
}
