import { XmlXPath, type XmlElement } from 'libxml2-wasm';
import { NAME } from './path-scope.js';

const ELEMENTS = XmlXPath.compile('*');
const CHILD_PATH = new RegExp(`^(?:\\./)?(${NAME})$`, 'u');

/** With fewer names, XPath is usually faster, because the walk decodes the name of every child. */
const MIN_NAMES = 4;

/** Finds the first child with each of several names in one walk. XPath needs a walk and a context for each name. */
export class ChildTexts {
  /** The texts of the children of the element that was read last, by slot. */
  readonly texts: (string | undefined)[] = [];
  readonly #slots = new Map<string, number>();

  /** With `matchesDefaultNamespace`, a name without a prefix also matches in a default namespace, as in `XPaths`. */
  constructor(
    paths: string[],
    private readonly matchesDefaultNamespace: boolean,
  ) {
    const names = new Set(paths.flatMap((path) => CHILD_PATH.exec(path)?.[1] ?? []));
    if (names.size >= MIN_NAMES) for (const name of names) this.#slots.set(name, this.texts.push(undefined) - 1);
  }

  /** The index in `texts` of a path's result, or undefined if the path needs XPath. */
  slotOf(path: string): number | undefined {
    return this.#slots.get(CHILD_PATH.exec(path)?.[1] ?? '');
  }

  read(element: XmlElement): void {
    const texts = this.texts.fill(undefined);
    if (!texts.length) return;
    for (const child of element.find(ELEMENTS) as XmlElement[]) {
      const slot = this.#slots.get(child.name);
      if (slot !== undefined && !(this.matchesDefaultNamespace ? child.prefix : child.namespaceUri))
        texts[slot] ??= child.content;
    }
  }
}
