import { readSettings, type Schema, type Setting, type SettingsOf, type SettingsScope } from './settings.js';
import type { XmlNode } from './xml.js';

/** One setting as it was read, with the element that holds it. */
export interface Reading {
  setting: Setting<unknown>;
  value: unknown;
  holder: XmlNode;
  /** The values of the same step, entry, list item or group. */
  siblings?: object;
}

/** A setting and all the settings inside it. */
export const settingsIn = (setting: Setting<unknown>): Setting<unknown>[] => [
  setting,
  ...Object.values(setting.parts ?? {}).flatMap(settingsIn),
];

/** Reads a step's or entry's settings, and lists those among them that have an effect. */
export function readUsedSettings(
  schema: Schema,
  node: XmlNode,
  scope: SettingsScope,
): { settings: SettingsOf<Schema>; used: Reading[] } {
  const all: Reading[] = [];
  const settings = readSettings(schema, node, {
    ...scope,
    onRead(setting, value, holder, siblings) {
      scope.onRead?.(setting, value, holder);
      all.push({ setting, value, holder, siblings });
    },
  });
  const unused = new Set<Reading>();
  for (const [index, { setting, siblings }] of all.entries()) {
    if (!setting.isUsed || setting.isUsed({ ...settings, ...siblings } as never)) continue;
    // The parts of a list or group are read just before it.
    const parts = settingsIn(setting).slice(1);
    unused.add(all[index]);
    for (let at = index - 1; at >= 0 && parts.includes(all[at].setting); at--) unused.add(all[at]);
  }
  return { settings, used: all.filter((reading) => !unused.has(reading)) };
}
