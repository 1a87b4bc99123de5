import { addElement, elementAt, insertChild, removeAll, setText } from '../../../document/xml-edit.js';
import { findAll, joinPaths, type XmlNode } from '../../../document/xml.js';
import { encryptPassword } from '../../../project/secrets.js';
import type { Schema, Setting } from '../../../sdk/index.js';
import type { Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import { isYes } from '../../../values/platform.js';
import { valueTypes, type Value } from '../../../values/value.js';

/** Where the value for an injection key goes in a step's XML. */
export interface Slot {
  setting: Setting<unknown>;
  /** The path of the repeated element that each row fills, if the setting is one of a list. */
  list: string | undefined;
  /** The path from there, or from the step. */
  tag: string;
  /** The settings beside it. */
  siblings: Schema;
}

export function findSlot(schema: Schema, key: string, list?: string, prefix = ''): Slot | undefined {
  for (const setting of Object.values(schema)) {
    const tag = joinPaths(prefix, setting.tag);
    if (setting.inject === key) {
      if (setting.injectAs) return { setting, list: undefined, tag, siblings: schema };
      // A list or custom setting with a key of its own is one element for each row.
      const repeats = list === undefined && (setting.kind === 'list' || setting.kind === 'custom');
      return repeats ? { setting, list: tag, tag: '', siblings: {} } : { setting, list, tag, siblings: schema };
    }
    if (!setting.parts || (setting.kind === 'list' && list !== undefined)) continue;
    const slot = setting.kind === 'list' ? findSlot(setting.parts, key, tag) : findSlot(setting.parts, key, list, tag);
    if (slot) return slot;
  }
  return undefined;
}

/** Whether some value of a setting could ask for something that samovar lacks. */
export const mayBeRefused = ({ kind, holds, decidesSupport = false }: Setting<unknown>): boolean =>
  decidesSupport || holds === 'encoding' || ['choice', 'refused', 'connection', 'reference', 'custom'].includes(kind);

/** A value as its setting is written in a file. Null gives ''. */
export function settingText({ kind, choices, injectedWords }: Setting<unknown>, field: Field, value: Value): string {
  if (value === null) return '';
  const word =
    injectedWords && (typeof value === 'number' ? String(value) : (formatter(field)(value) ?? '')).trim().toLowerCase();
  if (word && Object.hasOwn(injectedWords, word)) return injectedWords[word];
  if (field.type === 'Integer' || (field.type === 'Number' && kind === 'integer')) {
    const number = Number(value);
    if (kind === 'flag') return number ? 'Y' : 'N';
    const words = kind === 'type' ? valueTypes : choices;
    return words && !words.includes(String(number)) ? (words[number] ?? String(number)) : String(number);
  }
  if (field.type === 'Boolean') return value ? 'Y' : 'N';
  const text = formatter(field)(value) ?? '';
  if (kind === 'flag' && text) return isYes(text.trim()) ? 'Y' : 'N';
  return kind === 'secret' && text && !/^Encrypted |\$\{/.test(text) ? encryptPassword(text) : text;
}

/** The elements at a path, of which there are made to be at least `count`. */
function elementsAt(node: XmlNode, path: string, count: number): XmlNode[] {
  const found = findAll(node, path);
  while (found.length < count) found.push(addElement(node, path));
  return found;
}

function write(node: XmlNode, tag: string, text: string): void {
  // An empty value leaves the template's.
  if (text) setText(elementAt(node, tag), text);
}

/** Writes a column of values: one to each item of a list, which grows to fit, or else the first. */
export function injectColumn(step: XmlNode, { setting, list, tag, siblings }: Slot, texts: string[]): void {
  if (setting.injectAs) {
    const made = setting.injectAs(texts, step);
    for (const { name } of made) removeAll(step, name);
    for (const each of made) insertChild(step, each);
    return;
  }
  if (list === undefined) return write(step, tag, texts[0]);
  const had = findAll(step, list).length;
  const items = elementsAt(step, list, texts.length);
  // In a new item Kettle has every flag off, whatever a missing tag would mean.
  const flags = Object.values(siblings).filter((each) => each.kind === 'flag' && each.default);
  for (const item of items.slice(had)) for (const each of flags) write(item, each.tag, 'N');
  texts.forEach((text, index) => write(items[index], tag, text));
}

/** Writes one value, to every item if the setting is one of a list. */
export function injectConstant(step: XmlNode, slot: Slot, text: string): void {
  const items = slot.list === undefined ? 1 : findAll(step, slot.list).length || 1;
  injectColumn(step, slot, Array<string>(items).fill(text));
}
