// Templates for the types and lists of which nothing is recorded, such as a plugin's.
import type { Schema, Setting } from '../../../document/settings.js';
import { joinPaths } from '../../../document/xml.js';
import { template, templateAt, type Template } from './template.js';

function defaultText({ kind, default: value = '', suggestions }: Setting<unknown>): string {
  if (typeof value === 'boolean') return value ? 'Y' : 'N';
  if (kind === 'choice' && suggestions && !suggestions.includes(String(value))) return suggestions[0];
  return value === -1 ? '' : String(value);
}

/** The template at a path, which is added if there is none. */
function addedAt(root: Template, path: string): Template {
  let parent = root;
  for (const tag of path.split('/').filter(Boolean)) {
    if (!templateAt(parent, tag)) parent.children.push(template(tag));
    parent = templateAt(parent, tag) as Template;
  }
  return parent;
}

function addSettings(root: Template, schema: Schema, holderPath: string): void {
  for (const setting of Object.values(schema)) {
    const { kind, parts = setting.sources, items } = setting;
    if (setting.isLegacy || kind === 'refused' || kind === 'custom') continue;
    const path = joinPaths(holderPath, setting.sources ? '' : setting.tag);
    const own = addedAt(root, path);
    if (!parts) own.text ||= defaultText(setting);
    else if (!items) addSettings(root, parts, path);
    else if (items.areParallel) own.children.push(...derivedSettings(parts).map((part) => ({ ...part, isItem: true })));
    else Object.assign(own, { isItem: true, children: derivedSettings(parts) });
  }
}

/** A tag for each setting, with the value that a missing one would have. */
export function derivedSettings(schema: Schema): Template[] {
  const root = template('');
  addSettings(root, schema, '');
  return root.children;
}
