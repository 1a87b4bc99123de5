import type { XmlNode } from '../xml.js';
import type { Schema, Setting, SettingsOf, SettingsScope } from './setting.js';

export function readSetting<T>(setting: Setting<T>, node: XmlNode, scope: SettingsScope, siblings?: object): T {
  const value = setting.read(node, scope);
  scope.onRead?.(setting, value, node, siblings);
  return value;
}

export function readSettings<S extends Schema>(schema: S, node: XmlNode, scope: SettingsScope): SettingsOf<S> {
  const settings: Record<string, unknown> = {};
  for (const name in schema) settings[name] = readSetting(schema[name], node, scope, settings);
  return settings as SettingsOf<S>;
}
