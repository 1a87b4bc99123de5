// The kinds of setting that are made of several elements.
import { elementAt, removeAll, setTextAt } from '../xml-edit.js';
import { element, find, textAt, type XmlNode } from '../xml.js';
import { parallelElements, repeatedElements, type ListItems } from './list-items.js';
import { readSetting, readSettings } from './read.js';
import { text } from './scalars.js';
import type { NewValue, Schema, Setting, SettingNotes, SettingsOf, SettingWriter, WrittenValue } from './setting.js';
import { isSameValue, writeValues, writtenValues } from './written.js';

/** One item for each element at `tag`. An item's tags are relative to that element, and '' is the element itself. */
export const list = <S extends Schema>(tag: string, parts: S, notes: SettingNotes = {}): Setting<SettingsOf<S>[]> =>
  listOf(tag, parts, notes, repeatedElements(tag));

/** A list whose items share the element at `tag`: the nth element of each part belongs to the nth item. */
export function parallelList<S extends Schema>(
  tag: string,
  parts: S,
  notes: SettingNotes = {},
): Setting<SettingsOf<S>[]> {
  const partTags = Object.values(parts).map((part) => part.tag);
  return listOf(tag, parts, notes, parallelElements(tag, partTags));
}

function listOf<S extends Schema>(
  tag: string,
  parts: S,
  notes: SettingNotes,
  items: ListItems,
): Setting<SettingsOf<S>[]> {
  const written = (node: XmlNode): WrittenValue[] => items.find(node).map((item) => writtenValues(parts, item));
  return {
    kind: 'list',
    tag,
    parts,
    items,
    ...notes,
    read: (node, scope) => items.find(node).map((item) => readSettings(parts, item, scope)),
    written,
    write(node, value) {
      if (!Array.isArray(value)) throw new Error(`The setting "${tag}" is a list, so it takes an array.`);
      const wanted = value as NewValue[];
      rearrange(items, node, written(node), wanted);
      for (const [index, values] of wanted.entries())
        items.edit(node, index, (item) => writeValues(parts, item, values, tag));
    },
  };
}

/** Gives a list as many items as are wanted. An item that is only moved keeps its element, with all that is in it. */
function rearrange(items: ListItems, node: XmlNode, old: readonly NewValue[], wanted: readonly NewValue[]): void {
  const unmatched = new Set(old.keys());
  const take = (index: number | undefined): number | undefined =>
    index !== undefined && unmatched.delete(index) ? index : undefined;
  // For each wanted item, the old one that it becomes: an equal one in place, an equal one elsewhere, or the one in place.
  const origins = wanted
    .map((item, index) => (isSameValue(item, old[index]) ? take(index) : undefined))
    .map((origin, index) => origin ?? take([...unmatched].find((each) => isSameValue(wanted[index], old[each]))))
    .map((origin, index) => origin ?? take(index));

  for (const index of [...unmatched].reverse()) items.remove(node, index);
  const unplaced = [...old.keys()].filter((index) => !unmatched.has(index));
  for (const [index, origin] of origins.entries()) {
    if (origin === undefined) {
      items.insert(node, index);
      continue;
    }
    const distance = unplaced.indexOf(origin);
    unplaced.splice(distance, 1);
    if (distance) items.move(node, index + distance, index);
  }
}

function groupWriter(tag: string, parts: Schema): SettingWriter {
  return {
    written: (node) => writtenValues(parts, find(node, tag) ?? element(tag)),
    write: (node, values) => writeValues(parts, elementAt(node, tag), values, tag),
  };
}

/** Settings that belong together, under the element at `tag`, or beside the others if that is ''. */
export function group<S extends Schema>(tag: string, parts: S, notes: SettingNotes = {}): Setting<SettingsOf<S>> {
  const missing = (node: XmlNode): XmlNode => ({ ...node, text: '', children: [] });
  return {
    kind: 'group',
    tag,
    parts,
    ...notes,
    read: (node, scope) => readSettings(parts, find(node, tag) ?? missing(node), scope),
    ...groupWriter(tag, parts),
  };
}

/** A setting that is read only when a flag beside it is on, since Spoon leaves stale values in the others. */
export function onlyIf<T>(on: Setting<boolean>, setting: Setting<T>): Setting<T | undefined> {
  const parts = { enabled: on, value: setting };
  return {
    kind: 'group',
    tag: '',
    parts,
    read: (node, scope) => (readSetting(on, node, scope) ? readSetting(setting, node, scope) : undefined),
    ...groupWriter('', parts),
  };
}

export type FileKind = 'transformation' | 'job';

/** A transformation or job to run: by `file` if that is set, otherwise by its `name` in a repository `directory`. */
export interface FileReference {
  kind: FileKind;
  file: string;
  name: string;
  directory: string;
}

export function reference(
  kind: FileKind,
  tags: { name: string; directory: string; file?: string },
  notes: SettingNotes = {},
): Setting<FileReference> {
  const tag = tags.file ?? 'filename';
  const sources = {
    file: text(tag),
    name: text(tags.name),
    directory: text(tags.directory),
    method: text('specification_method'),
  };
  return {
    kind: 'reference',
    tag,
    about: `The ${kind} to run, by file or by \`${tags.directory}\` and \`${tags.name}\` in a repository.`,
    sources,
    ...notes,
    read(node, { variables }) {
      const [file, name, directory] = [tag, tags.name, tags.directory].map((each) =>
        variables.expand(textAt(node, each)),
      );
      const isByName = textAt(node, sources.method.tag).startsWith('rep_') && name;
      return { kind, file: isByName ? '' : file, name, directory };
    },
    ...groupWriter('', sources),
  };
}

/** For XML that the other kinds cannot describe. `read` gets the element that holds `tag`. Without a `writer` it is read-only. */
export function custom<T>(tag: string, about: string, read: Setting<T>['read'], writer?: SettingWriter): Setting<T> {
  return { kind: 'custom', tag, about, read, ...writer };
}

/** A writer for a list of texts in numbered tags, such as `step0` and `step1`. `countTag` holds how many there are. */
export function numberedTexts(prefix: string, countTag?: string): SettingWriter {
  function written(node: XmlNode): string[] {
    const texts: string[] = [];
    while (find(node, prefix + texts.length)) texts.push(textAt(node, prefix + texts.length));
    return texts;
  }
  return {
    written,
    write(node, value) {
      if (!Array.isArray(value) || value.some((each) => typeof each !== 'string'))
        throw new Error(`The setting "${countTag ?? `${prefix}0`}" takes an array of texts.`);
      const texts = value as string[];
      for (let index = written(node).length - 1; index >= texts.length; index--) removeAll(node, prefix + index);
      if (countTag) setTextAt(node, countTag, String(texts.length));
      for (const [index, each] of texts.entries()) setTextAt(elementAt(node, prefix + index), '', each);
    },
  };
}
