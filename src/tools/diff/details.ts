// The settings of a step or entry in a form in which two spellings of the same meaning are equal.
import { readSettings, type Schema, type Setting } from '../../document/settings.js';
import { UNEXPANDED } from '../../document/settings/written.js';
import { element, find, joinPaths, type XmlNode } from '../../document/xml.js';
import { decryptPassword, isSecretName } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import { attempt } from '../../values/errors.js';

export interface Detail {
  label: string;
  /** A text, or the items of a list. */
  value: string | Details[];
  /** Whether a file that leaves it out means the same. */
  isDefault: boolean;
  role?: 'secret' | 'step name';
}

/** By tag. */
export type Details = Map<string, Detail>;

const PLAIN_KINDS = /^(text|expanded|path|secret|connection|(changed |new )?field|(info|target) step)$/;
const EMPTY = element('empty');

/** `name` tells whether the text is a secret. Line ends and the encryption of a password make no difference. */
export function detailOf(label: string, text: string, name = label, byDefault = ''): Detail {
  const isSecret = (!/^[YN]?$/.test(text) && isSecretName(name)) || text.startsWith('Encrypted ');
  const value = decryptPassword(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);
  return { label, value, isDefault: value === byDefault, role: isSecret ? 'secret' : undefined };
}

function meaningOf(setting: Setting<unknown>, node: XmlNode): string {
  const written = setting.written?.(node);
  if (written && PLAIN_KINDS.test(setting.kind)) return written as string;
  const hasVariables = typeof written === 'string' && referencesIn(written).length > 0;
  const read = attempt(() => ({ value: setting.read(node, UNEXPANDED) }));
  if (!read || hasVariables || setting.kind === 'connection')
    return textOf(written ?? plainText(find(node, setting.tag)));
  return textOf(read.value);
}

const defaults = new WeakMap<Setting<unknown>, string>();

function defaultOf(setting: Setting<unknown>): string {
  if (!defaults.has(setting)) defaults.set(setting, meaningOf(setting, EMPTY));
  return defaults.get(setting) as string;
}

function textOf(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'Y' : 'N';
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') return String(value);
  return JSON.stringify(value, (_, each: unknown) => (each instanceof Map ? [...each] : each)) ?? '';
}

const plainText = (node: XmlNode = EMPTY): string =>
  node.text || node.children.map(plainText).filter(Boolean).join(', ');

/** In a list of names and values, such as of variables or headers, the name tells whether the value is a secret. */
function hideSecretValues(item: Details): Details {
  const parts = [...item];
  const isSecret = parts.some(([, { value, role }]) => !role && typeof value === 'string' && isSecretName(value));
  for (const [tag, detail] of isSecret ? parts : [])
    if (/value|input|default|nullif/i.test(tag)) detail.role = 'secret';
  return item;
}

function detailFor(setting: Setting<unknown>, node: XmlNode, label: string, tag: string): Detail {
  const { kind, items, parts = {} } = setting;
  if (items) {
    const value = items.find(node).map((item) => hideSecretValues(detailsOf(parts, item)));
    return { label, value, isDefault: !value.length };
  }
  const isText = kind !== 'flag' && kind !== 'choice' && !kind.endsWith('field');
  const detail = detailOf(label, meaningOf(setting, node), isText ? tag : '', defaultOf(setting));
  if (kind === 'secret') detail.role = 'secret';
  if (kind === 'info step' || kind === 'target step') detail.role = 'step name';
  return detail;
}

/** Settings that have no effect are left out, since Spoon leaves stale values in them. */
export function detailsOf(schema: Schema, node: XmlNode, path = '', details: Details = new Map()): Details {
  const values =
    Object.values(schema).some(({ isUsed }) => isUsed) && attempt(() => readSettings(schema, node, UNEXPANDED));
  for (const setting of Object.values(schema)) {
    const { kind, parts = {}, sources, isUsed, label } = setting;
    const tag = joinPaths(path, setting.tag);
    if (values && isUsed && attempt(() => !isUsed(values as never))) continue;
    if (sources) {
      const { file, directory, name } = setting.read(node, UNEXPANDED) as Record<string, string>;
      details.set(tag, detailOf(label ?? tag, file || joinPaths(directory, name), ''));
    } else if (kind === 'group') {
      const isOff = attempt(() => setting.read(node, UNEXPANDED) === undefined);
      detailsOf(isOff ? { enabled: parts.enabled } : parts, find(node, setting.tag) ?? EMPTY, tag, details);
    } else if (!details.has(tag)) {
      details.set(tag, detailFor(setting, node, label ?? tag, tag));
    }
  }
  return details;
}

/** For XML that no schema describes. An element that is empty or N counts as missing, as it mostly does in Kettle. */
export function detailsOfXml(children: readonly XmlNode[], path = '', details: Details = new Map()): Details {
  const byName = new Map<string, XmlNode[]>();
  for (const child of children) if (!byName.get(child.name)?.push(child)) byName.set(child.name, [child]);
  for (const [name, same] of byName) {
    const tag = joinPaths(path, name);
    const [first] = same;
    // Kettle keeps the items of a list under an element that has nothing else.
    if (same.length > 1 || (path && byName.size === 1 && first.children.length)) {
      const value = same.map((each) => hideSecretValues(detailsOfXml(each.children.length ? each.children : [each])));
      details.set(tag, { label: tag, value, isDefault: false });
    } else if (first.children.length) {
      detailsOfXml(first.children, tag, details);
    } else if (first.text.trim() && first.text !== 'N') {
      details.set(tag, detailOf(tag, first.text, name));
    }
  }
  return details;
}
