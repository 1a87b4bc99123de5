import type { XmlNode } from 'libxml2-wasm';
import { referencesIn } from '../../project/variables.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import { memoize } from '../../values/memoize.js';
import { compileXPath, XPATH_TOKEN, type Expression } from './compile.js';
import { coreFunctions, nodesOf, ofTexts, stringOf, type Item, type XPathFunction } from './functions.js';
import { matchNamesAsWritten, type PlainNames } from './libxml2.js';
import { copyOfDocument } from './copy-document.js';
import type { TreeNode } from './tree.js';

/**
 * The functions that Jaxen, Kettle's XPath library, adds to XPath 1.0. `document()` is left out because it loads other
 * files.
 */
const JAXEN_FUNCTIONS = ['upper-case', 'lower-case', 'ends-with', 'evaluate'];

/** XPath 1.0's functions, and the other words that may come before a parenthesis. */
const BEFORE_BRACKET = `last position count id local-name namespace-uri name string concat starts-with contains
  substring-before substring-after substring string-length normalize-space translate boolean not true false lang number
  sum floor ceiling round node text comment processing-instruction and or div mod`.split(/\s+/);

const functionsIn = (path: string): string[] =>
  (path.match(XPATH_TOKEN) ?? []).filter((each, i, tokens) => tokens[i + 1] === '(' && /^\p{L}/u.test(each));

export function checkXPathFunctions(path: string): void {
  const name = functionsIn(path).find((each) => !BEFORE_BRACKET.includes(each) && !JAXEN_FUNCTIONS.includes(each));
  if (name) throw new UnsupportedError(`The XPath function ${name}()`);
}

/** Whether a computed number can reach the path's result. */
function returnsComputedNumber(path: string): boolean {
  let depth = 0;
  let followsOperand = false;
  return (path.match(XPATH_TOKEN) ?? []).some((token, i, tokens) => {
    const isOperator = token === '-' || token === '+' || (followsOperand && /^(\*|div|mod)$/.test(token));
    followsOperand = /^[\p{L}_*]/u.test(token) ? !followsOperand : /^["'\d.$)\]]/.test(token);
    if (token === '[') depth++;
    if (token === ']') depth--;
    const isCall = tokens[i + 1] === '(' && /^(sum|number|round|floor|ceiling)$/.test(token);
    return !depth && (isOperator || isCall || /^\d{10}|^\d*\.\d/.test(token));
  });
}

/** libxml2 writes numbers with 15 digits or an exponent, and reads them with errors in the last place. */
const needsJaxen = (path: string): boolean =>
  returnsComputedNumber(path) || functionsIn(path).some((name) => JAXEN_FUNCTIONS.includes(name));

/** libxml2-wasm creates a new object each time it returns a node, so only the pointer identifies the node. */
const addressOf = (node: XmlNode): number => (node as unknown as { _nodePtr: number })._nodePtr;

/** Evaluates the paths for which libxml2 would not give Jaxen's result. It works on a copy of the document, so it is slower. */
export class JaxenPaths {
  readonly #compiled: (path: string) => Expression;
  readonly #copies = new Map<number, TreeNode>();
  readonly #originals = new Map<TreeNode, XmlNode>();
  #root: TreeNode | undefined;

  /**
   * Set `splitsTexts` if libxml2's document keeps its CDATA sections, because its `text()` then finds only part of a
   * text.
   */
  constructor(
    plainNames: PlainNames,
    private readonly splitsTexts: boolean,
  ) {
    const cased = (change: 'toLocaleUpperCase' | 'toLocaleLowerCase'): XPathFunction =>
      ofTexts((text, locale = 'en') => text[change](/^[a-z]{2}\b/i.exec(locale.replace('_', '-'))?.[0] ?? 'en'));
    const functions: Record<string, XPathFunction> = {
      ...coreFunctions,
      'upper-case': cased('toLocaleUpperCase'),
      'lower-case': cased('toLocaleLowerCase'),
      'ends-with': ofTexts((text, part) => text.endsWith(part)),
      evaluate: (context, path) => this.#compiled(stringOf(path))(context),
    };
    this.#compiled = memoize((path: string) => compileXPath(matchNamesAsWritten(path, plainNames), {}, functions));
  }

  /** For `check`: throws if a path does not parse. A path that contains a variable is checked only by the run. */
  requireValid(path: string): void {
    if (path && !referencesIn(path).length && !attempt(() => this.#compiled(path)))
      throw new Error(`"${path}" is not a valid XPath.`);
  }

  isNeededFor(path: string): boolean {
    return needsJaxen(path) || (this.splitsTexts && functionsIn(path).includes('text'));
  }

  /** Call this before each new document. */
  reset(): void {
    this.#root = undefined;
    this.#copies.clear();
    this.#originals.clear();
  }

  /** Returns undefined if the path finds no node. */
  text(path: string, node: XmlNode): string | undefined {
    const found = this.#evaluate(path, node);
    return Array.isArray(found) ? found.at(0)?.text : stringOf(found);
  }

  nodes(path: string, node: XmlNode): XmlNode[] {
    return nodesOf(this.#evaluate(path, node)).flatMap((copy) => this.#originals.get(copy) ?? node.find('/'));
  }

  #evaluate(path: string, from: XmlNode): Item {
    this.#root ??= copyOfDocument(from.doc, {
      onCopy: (node, copy) => {
        this.#copies.set(addressOf(node), copy);
        if (!this.#originals.has(copy)) this.#originals.set(copy, node);
      },
    });
    const node = this.#copies.get(addressOf(from)) ?? this.#root;
    const variable = (name: string): never => {
      throw new Error(`The XPath variable $${name} has no value.`);
    };
    return this.#compiled(path)({ node, position: 1, size: 1, current: node, variable });
  }
}
