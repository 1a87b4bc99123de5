// PDI 8's streaming steps keep their settings as <step-props><group name="SSL"><property name="USE_SSL"><value>.
// In the tree, such a group or property goes by its name, so that a path such as `step-props/SSL/USE_SSL/value` finds it.
import { attributeIn } from './xml-content.js';
import type { XmlNode } from './xml.js';

const ROOT = 'step-props';

/** The name by which an element goes, if that is not its tag. `ancestors` are the elements that it is in. */
export function propertyName(startTag: string, ancestors: readonly XmlNode[]): string | undefined {
  if (!startTag.includes(' name=') || !ancestors.some(({ name }) => name === ROOT)) return undefined;
  return attributeIn(startTag, 'name') || undefined;
}

const VALUE_TAG =
  '<value xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xs="http://www.w3.org/2001/XMLSchema" xsi:type="xs:string"/>';

/** The start tag with which a new element is saved. */
export function newStartTag(node: XmlNode, ancestors: readonly XmlNode[]): string {
  const path = [...ancestors, node];
  const root = path.findIndex(({ name }) => name === ROOT);
  if (root < 0) return node.markup.startTag;
  const [group, property] = path.slice(root + 1).map(({ name }) => (name === 'group' ? '' : name.toUpperCase()));
  const byDepth = [
    `<${ROOT} secure="PASSWORD SSL_VALUES"/>`,
    `<group name="${group}"/>`,
    `<property group="${group}" name="${property}"/>`,
  ];
  return byDepth.at(ancestors.length - root) ?? VALUE_TAG;
}
