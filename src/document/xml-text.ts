import type { XmlNode } from './xml.js';

const escaped = (text: string): string => text.replace(/[<>&\r]/g, (character) => `&#${character.charCodeAt(0)};`);

function elementText({ name, text, children }: XmlNode, indent: string): string {
  if (!text && !children.length) return `${indent}<${name}/>\n`;
  const inner = children.length
    ? `\n${children.map((child) => elementText(child, `${indent}  `)).join('')}${indent}`
    : escaped(text);
  return `${indent}<${name}>${inner}</${name}>\n`;
}

/** A Kettle file's bytes. Its tags come out in lower case, which Kettle reads all the same. */
export const xmlText = (root: XmlNode): Buffer =>
  Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>\n${elementText(root, '')}`);
