import path from 'node:path';
import { readablePath } from '../../io/file-system/fetching.js';
import { resolvePath } from '../../io/file-system/file-system.js';
import { pathFrom } from '../../io/file-system/names.js';
import { readLocalFile } from '../../io/local-files.js';
import { UnsupportedError } from '../../values/errors.js';
import { treeOf } from '../xpath/copy-document.js';
import type { TreeNode } from '../xpath/tree.js';

export const XSL = 'http://www.w3.org/1999/XSL/Transform';

const KNOWN = [
  'template',
  'variable',
  'param',
  'key',
  'output',
  'strip-space',
  'preserve-space',
  'attribute-set',
  'decimal-format',
];

export type StylesheetSource = { file: string } | { text: string };

/** A top-level element. A stylesheet's own declarations have a higher precedence than those it imports. */
export interface Declaration {
  element: TreeNode;
  precedence: number;
}

export const isXsl = (node: TreeNode, ...names: string[]): boolean =>
  node.kind === 'element' && node.uri === XSL && names.includes(node.local);

/** Resolves a reference in a stylesheet to a path. */
export const fileNamed = (reference: string, from: StylesheetSource): string =>
  resolvePath(
    /^\w+:/.test(reference) || !('file' in from)
      ? reference
      : pathFrom(path.dirname(resolvePath(from.file)), reference),
  );

/** Returns the declarations of a stylesheet and of all that it includes or imports, lowest precedence first. */
export function declarationsOf(main: StylesheetSource): Declaration[] {
  const declarations: Declaration[] = [];
  let precedence = 0;

  function elementsOf(source: StylesheetSource, open: string[]): TreeNode[] {
    const [top] = treeOf(
      'file' in source ? readLocalFile(readablePath(source.file)) : source.text,
      (element) => !isXsl(element, 'text'),
    ).elements;
    if (!isXsl(top, 'stylesheet', 'transform'))
      throw new Error(`A stylesheet must start with xsl:stylesheet, not ${top.name}.`);

    return top.elements.flatMap((element) => {
      if (element.uri !== XSL) return [];
      if (isXsl(element, ...KNOWN)) return element;
      if (!isXsl(element, 'include', 'import')) throw new UnsupportedError(element.name);
      const file = fileNamed(element.attribute('href') ?? '', source);
      if (open.includes(file)) throw new Error(`${file} includes itself.`);
      const found = elementsOf({ file }, [...open, file]);
      return element.local === 'include' ? found : declare(found);
    });
  }

  function declare(elements: TreeNode[]): never[] {
    precedence++;
    declarations.push(...elements.map((element) => ({ element, precedence })));
    return [];
  }

  declare(elementsOf(main, []));
  return declarations;
}
