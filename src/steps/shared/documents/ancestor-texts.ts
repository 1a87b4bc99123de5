import type { XmlDocument, XmlElement, XmlNode } from 'libxml2-wasm';
import type { CutPart } from '../../../formats/xml/document-parts.js';
import { withXml } from '../../../formats/xml/document.js';
import type { AncestorPath } from '../../../formats/xml/path-scope.js';
import type { XPaths } from '../../../languages/xpath/libxml2.js';

/** The element at a level that is open where a part starts, or where it ends. */
const openElement = (tree: XmlDocument, level: number, place: '1' | 'last()'): XmlElement =>
  tree.get(`/*[${place}]`.repeat(level)) as XmlElement;

/**
 * Finds what a path such as `../title` gives where the ancestor is so long that it is cut into parts. The text may be in any
 * of them, so this reads the document a second time, as far ahead as it must.
 */
export class AncestorTexts {
  #ahead: CutPart | undefined;
  #latest: { id: number; text: string | null } | undefined;
  /** The ancestors in the current part that are not whole in it. */
  #cutOnes: { element: XmlElement; text: string | null }[] = [];

  /** `parts` are cut so that they split nothing that the path finds. `missing` stands for finding nothing. */
  constructor(
    private readonly path: AncestorPath,
    private readonly parts: AsyncGenerator<CutPart>,
    private readonly paths: XPaths,
    private readonly missing: string | null,
  ) {}

  /** Gets ready for the rows of the next part. */
  async enter({ before, after }: CutPart, tree: XmlDocument): Promise<void> {
    const { level } = this.path;
    const ends = [
      { open: before.open.at(level - 1), place: '1' },
      { open: after?.open.at(level - 1), place: 'last()' },
    ] as const;
    this.#cutOnes = [];
    for (const { open, place } of ends) {
      if (!open) continue;
      if (this.#latest?.id !== open.id) this.#latest = { id: open.id, text: await this.#findIn(open.id) };
      this.#cutOnes.push({ element: openElement(tree, level, place), text: this.#latest.text });
    }
  }

  /** It gives undefined if the node's ancestor is whole in the part, so that the path can be followed there. */
  textFor(node: XmlNode): string | null | undefined {
    if (!this.#cutOnes.length) return undefined;
    let ancestor = node;
    for (let i = 0; i < this.path.levelsUp; i++) ancestor = ancestor.parent as XmlElement;
    return this.#cutOnes.find(({ element }) => element.isSameNode(ancestor))?.text;
  }

  async close(): Promise<void> {
    await this.parts.return(undefined);
  }

  /** `id` is the ancestor's number among all the elements of the document. */
  async #findIn(id: number): Promise<string | null> {
    const { level, rest } = this.path;
    for (this.#ahead ??= await this.#nextPart(); this.#ahead; this.#ahead = await this.#nextPart()) {
      const { source, before, after } = this.#ahead;
      if (after && after.elements < id) continue;
      const text = withXml(source, this.#ahead, (tree) => {
        const place = before.open.length + id - before.elements;
        const ancestor = id <= before.elements ? openElement(tree, level, '1') : tree.get(`(//*)[${place}]`);
        return ancestor?.get(this.paths.of(rest))?.content;
      });
      if (text !== undefined || after?.open.at(level - 1)?.id !== id) return text ?? this.missing;
    }
    return this.missing;
  }

  async #nextPart(): Promise<CutPart | undefined> {
    const next = await this.parts.next();
    return next.done ? undefined : next.value;
  }
}
