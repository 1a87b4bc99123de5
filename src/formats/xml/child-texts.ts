import { XmlXPath, type XmlElement } from 'libxml2-wasm';
import { NAME } from './reach.js';

const ELEMENTS = XmlXPath.compile('*');
const CHILD_PATH = new RegExp(`^(?:\\./)?(${NAME})$`, 'u');

/** For fewer, XPath is as a rule quicker, since the walk decodes every child's name. */
const LEAST_NAMES = 4;

/** Finds the first child of each of some names in one walk, where XPath would take a walk and a context for each. */
export class ChildTexts {
  /** By slot, for the element last read. */
  readonly texts: (string | undefined)[] = [];
  readonly #slots = new Map<string, number>();

  /** As `XPaths` has it, a name may also match in a default namespace. */
  constructor(
    paths: string[],
    private readonly plainNamesToo: boolean,
  ) {
    const names = new Set(paths.flatMap((path) => CHILD_PATH.exec(path)?.[1] ?? []));
    if (names.size >= LEAST_NAMES) for (const name of names) this.#slots.set(name, this.texts.push(undefined) - 1);
  }

  /** Where the text that a path finds will be, if the walk finds it. */
  slotOf(path: string): number | undefined {
    return this.#slots.get(CHILD_PATH.exec(path)?.[1] ?? '');
  }

  read(element: XmlElement): void {
    const texts = this.texts.fill(undefined);
    if (!texts.length) return;
    for (const child of element.find(ELEMENTS) as XmlElement[]) {
      const slot = this.#slots.get(child.name);
      if (slot !== undefined && !(this.plainNamesToo ? child.prefix : child.namespaceUri))
        texts[slot] ??= child.content;
    }
  }
}
