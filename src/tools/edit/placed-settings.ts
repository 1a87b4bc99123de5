import type { Schema, Setting, SettingKind } from '../../document/settings.js';
import { settingsByTag } from '../../document/settings/written.js';
import { find, textAt, type XmlNode } from '../../document/xml.js';

/** One setting of a step or entry, which may be in an item of a list. */
export interface SettingAt {
  /** As SettingsEditor takes it. */
  path: string;
  setting: Setting<unknown>;
  /** It is missing if the file leaves the setting out. */
  element: XmlNode | undefined;
  text: string;
}

/** Every setting in an element, and those of each item of its lists. */
export function* settingsAt(schema: Schema, node: XmlNode, prefix = ''): Generator<SettingAt> {
  for (const [tag, { setting, holderPath }] of settingsByTag(schema)) {
    const holder = find(node, holderPath);
    yield { path: prefix + tag, setting, element: find(node, tag), text: textAt(node, tag) };
    const items = holder ? (setting.items?.find(holder) ?? []) : [];
    for (const [index, item] of items.entries())
      yield* settingsAt(setting.parts ?? {}, item, `${prefix}${tag}[${index}]/`);
  }
}

export const settingsOfKind = (schema: Schema, node: XmlNode, kind: SettingKind): SettingAt[] =>
  [...settingsAt(schema, node)].filter(({ setting }) => setting.kind === kind);

export const namesField = ({ kind, names }: Setting<unknown>): boolean =>
  kind === 'field' || kind === 'changed field' || names === 'field';

export const namesNewField = ({ kind, names }: Setting<unknown>): boolean =>
  kind === 'new field' || names === 'new field';

export const namesStep = ({ kind, names }: Setting<unknown>): boolean =>
  kind === 'info step' || kind === 'target step' || names === 'step';

export const labelOf = ({ label, tag }: Setting<unknown>): string => label ?? tag;
