import { UnsupportedError } from '../../values/errors.js';
import { sameName } from '../../values/names.js';
import { repointed } from '../connection.js';
import { elementAt } from '../xml-edit.js';
import { element, find, joinPaths, type XmlNode } from '../xml.js';
import type { NewValue, Schema, Setting, SettingsScope, WrittenValue } from './setting.js';

const asWritten = (text: string): string => text;

/** For reading settings with their variables and passwords left as they are. */
export const UNEXPANDED: SettingsScope = {
  variables: { get: () => undefined, expand: asWritten, expandSecret: asWritten },
  connection: (name) => repointed(name, ''),
  isReadOnce: true,
};

/** A setting, and the path of the element that holds its tag. */
export interface PlacedSetting {
  setting: Setting<unknown>;
  holderPath: string;
}

function* placedSettings(schema: Schema, holderPath: string): Generator<PlacedSetting> {
  for (const setting of Object.values(schema)) {
    if (setting.sources) yield* placedSettings(setting.sources, holderPath);
    else if (setting.kind !== 'group') yield { setting, holderPath };
    else yield* placedSettings(setting.parts ?? {}, joinPaths(holderPath, setting.tag));
  }
}

/** The settings of a schema by their full tags, as the reference pages list them. Groups are opened, and lists are not. */
export function settingsByTag(schema: Schema): Map<string, PlacedSetting> {
  const byTag = new Map<string, PlacedSetting>();
  for (const placed of placedSettings(schema, '')) {
    const tag = joinPaths(placed.holderPath, placed.setting.tag);
    // Where two settings read one tag, the first that can write it is used.
    if (!byTag.get(tag)?.setting.write) byTag.set(tag, placed);
  }
  return byTag;
}

/** Kettle finds a tag in any case. */
export function settingWithTag(schema: Schema, tag: string): PlacedSetting {
  const byTag = settingsByTag(schema);
  const found = byTag.get(tag) ?? [...byTag].find(([each]) => sameName(each, tag))?.[1];
  if (!found) throw new Error(`There is no setting "${tag}". The settings are: ${[...byTag.keys()].join(', ')}.`);
  return found;
}

export function writtenValue({ setting, holderPath }: PlacedSetting, node: XmlNode): WrittenValue {
  if (!setting.written) throw new UnsupportedError(`Reading the setting "${setting.tag}" as it is written`);
  return setting.written(find(node, holderPath) ?? element('missing'));
}

export function writeValue(placed: PlacedSetting, node: XmlNode, value: NewValue): void {
  const { setting, holderPath } = placed;
  if (!setting.write) throw new UnsupportedError(`Changing the setting "${setting.tag}"`);
  // A value that is already there adds no empty group.
  if (!isSameValue(writtenValue(placed, node), value)) setting.write(elementAt(node, holderPath), value);
}

/** The written values of a schema's settings, by tag. A custom setting without a writer is left out. */
export function writtenValues(schema: Schema, node: XmlNode): Record<string, WrittenValue> {
  const readable = [...settingsByTag(schema)].filter(([, { setting }]) => setting.written);
  return Object.fromEntries(readable.map(([tag, placed]) => [tag, writtenValue(placed, node)]));
}

/** Changes the settings whose tags are given. `owner` is the tag of their list or group, for error messages. */
export function writeValues(schema: Schema, node: XmlNode, values: NewValue, owner: string): void {
  if (typeof values !== 'object' || Array.isArray(values))
    throw new Error(`The setting "${owner}" takes an object with a value for each tag.`);
  for (const [tag, value] of Object.entries(values)) writeValue(settingWithTag(schema, tag), node, value);
}

export const isSameValue = (a: NewValue, b: NewValue): boolean => JSON.stringify(a) === JSON.stringify(b);
