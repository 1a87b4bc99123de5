import { diffArrays, structuredPatch } from 'diff';
import { maskSecrets } from '../../project/secrets.js';
import type { Detail, Details } from './details.js';

/** Of `old` and `new`, the first is missing for something that was added, and the second for something that was removed. */
export interface SettingChange {
  /** Spoon's label. Within a list, it is the list's label, the item's first value and the column's label. */
  label: string;
  old?: string;
  new?: string;
  /** In place of those two, for a text of several lines: the lines of a unified diff. */
  patch?: string[];
}

const HIDDEN = '***';
/** A password in SQL or a script. */
const QUOTED_SECRET =
  /((?:passw(?:or)?d|pwd|secret|token|identified\s+by)\w*["']?\s*[:=,]?\s*(["']))(?!\$\{)(?:(?!\2).)+/gi;
/** A shorter secret may be a common word, and hiding that elsewhere would give it away. */
const LONG_SECRET = 8;

const isVariable = (text: string): boolean => /^(\$\{[^}]+}|%%[^%]+%%)?$/.test(text);

export function secretsOf(details: Details): string[] {
  return [...details.values()].flatMap(({ value, role }) => {
    if (typeof value !== 'string') return value.flatMap(secretsOf);
    return role === 'secret' && value.length >= LONG_SECRET && !isVariable(value) ? value : [];
  });
}

/** Equal for details that mean the same. */
export const fingerprintOf = (details: Details): string =>
  JSON.stringify(
    [...details]
      .filter(([, { isDefault }]) => !isDefault)
      .map(([tag, { value }]) => JSON.stringify([tag, typeof value === 'string' ? value : value.map(fingerprintOf)]))
      .sort(),
  );

const keyOf = (item: Details): Detail | undefined => [...item.values()].find(({ value }) => value.length);

/** Lists how settings differ, without showing any of the `secrets`. */
export class SettingComparer {
  constructor(private readonly secrets: readonly string[]) {}

  /** Where one side is missing, it lists the other's settings that are not at their defaults. */
  compare(before: Details | undefined, after: Details | undefined, prefix = ''): SettingChange[] {
    const tags = new Set([...(after?.keys() ?? []), ...(before?.keys() ?? [])]);
    return [...tags].flatMap((tag) => this.#compareOne(before?.get(tag), after?.get(tag), prefix));
  }

  #compareOne(before: Detail | undefined, after: Detail | undefined, prefix: string): SettingChange[] {
    if ((before?.isDefault ?? true) && (after?.isDefault ?? true)) return [];
    const label = prefix + ((after ?? before) as Detail).label;
    const old = before?.value;
    const now = after?.value;
    if (typeof old !== 'string' && typeof now !== 'string') return this.#compareLists(old ?? [], now ?? [], label);
    if (old === now) return [];
    const oldText = before && this.#show(before);
    const newText = after && this.#show(after);
    if (!oldText?.includes('\n') && !newText?.includes('\n')) return [{ label, old: oldText, new: newText }];
    const lines = (text = ''): string => text && `${text.replace(/\n$/, '')}\n`;
    const { hunks } = structuredPatch('', '', lines(oldText), lines(newText), '', '', { context: 2 });
    const patch = hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]);
    return [patch.length ? { label, patch } : { label, old: HIDDEN, new: HIDDEN }];
  }

  #compareLists(before: Details[], after: Details[], label: string): SettingChange[] {
    const runs = diffArrays(before.map(fingerprintOf), after.map(fingerprintOf));
    const removed: Details[] = [];
    const added: Details[] = [];
    let oldAt = 0;
    let newAt = 0;
    for (const run of runs) {
      if (run.removed) removed.push(...before.slice(oldAt, oldAt + run.count));
      if (run.added) added.push(...after.slice(newAt, newAt + run.count));
      if (!run.added) oldAt += run.count;
      if (!run.removed) newAt += run.count;
    }

    const changes = added.flatMap((item): SettingChange[] => {
      const key = keyOf(item);
      const at = removed.findIndex((each) => typeof key?.value === 'string' && keyOf(each)?.value === key.value);
      if (at < 0 || !key) return [{ label, new: this.#showItem(item) }];
      const [earlier] = removed.splice(at, 1);
      const prefix = `${label} › ${this.#show(key)} › `;
      const within = this.compare(earlier, item, prefix);
      const places = { old: String(before.indexOf(earlier) + 1), new: String(after.indexOf(item) + 1) };
      return within.length ? within : [{ label: `${prefix}Position`, ...places }];
    });
    return [...removed.map((item) => ({ label, old: this.#showItem(item) })), ...changes];
  }

  #show({ value, role }: Detail): string {
    if (typeof value !== 'string') return `[${value.map((item) => this.#showItem(item)).join('; ')}]`;
    if (role === 'secret') return isVariable(value) ? value : HIDDEN;
    return maskSecrets(value, this.secrets).replace(QUOTED_SECRET, `$1${HIDDEN}`);
  }

  #showItem(item: Details): string {
    const given = [...item.values()].filter(({ isDefault }) => !isDefault);
    return given.map((detail) => `${detail.label}: ${this.#show(detail)}`).join(', ');
  }
}
