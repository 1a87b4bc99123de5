// Changes what is in a part's form: one setting, a list's fields, or all of its XML.
import type { NewValue, Schema, Setting } from '../../../document/settings.js';
import { SettingsEditor } from '../../../document/settings/editor.js';
import { settingsByTag, settingWithTag } from '../../../document/settings/written.js';
import { giveContent } from '../../../document/xml-fragment.js';
import { textAt, type XmlNode } from '../../../document/xml.js';
import { variablesOf } from '../../../planner/variables.js';
import { hasName } from '../../../project/connection-names.js';
import { encryptPassword } from '../../../project/secrets.js';
import { referencesIn } from '../../../project/variables.js';
import { sameName } from '../../../values/names.js';
import type { Edited } from '../edited.js';
import { mainInputOf, layoutsOf, withDatabases } from '../fields.js';
import { OWN_SECTION, sectionsOf } from '../forms/sections.js';
import { getFields } from '../get-fields/get-fields.js';
import { completeListItems } from '../new-parts/new-parts.js';
import { copiesOf, elementWithId, nodeWithId } from '../parts.js';
import { namesField, namesNewField, settingsAt } from '../placed-settings.js';
import { kindOfPart, type ChangeOutcome, type PartId, type Values } from '../protocol.js';
import { declarationsOf, FieldRenamer } from './rename-field.js';

/** A browser has only line feeds. Lines that are unchanged get their own ends back, and new ones those of the first. */
function withOldLineEnds(old: string, text: string): string {
  if (!old.includes('\r') || text.includes('\r')) return text;
  const oldLines = old.split(/(?<=\n|\r(?!\n))/);
  const known = new Map(oldLines.map((line) => [line.replace(/\r\n?/, '\n'), line]));
  const [end] = /\r\n?|\n/.exec(old) as string[];
  return text.replace(/[^\n]*\n/g, (line) => known.get(line) ?? line.slice(0, -1) + end);
}

/** A new password is obfuscated as the old one was, which shows that Kettle can read it so. */
function textToWrite({ kind }: Setting<unknown>, old: string, text: string): string {
  if (kind !== 'secret') return withOldLineEnds(old, text);
  const isPlain = text.startsWith('Encrypted ') || referencesIn(text).length > 0;
  return old.startsWith('Encrypted ') && !isPlain ? encryptPassword(text) : text;
}

function write(edited: Edited, part: PartId, title: string, path: string, value: NewValue): void {
  const section = sectionsOf(edited, part).find((each) => each.title === title);
  if (!section) throw new Error(`There is no section "${title}".`);
  const { schema } = section;
  const elements = section.make ? [section.make()] : section.elements;
  const old = [...settingsAt(schema, elements[0])].find((each) => each.path === path);
  const written = old && typeof value === 'string' ? textToWrite(old.setting, old.text, value) : value;
  new SettingsEditor(schema, elements).set(path, written);
  if (kindOfPart(part) !== 'node' || title !== OWN_SECTION) return;
  const { type } = nodeWithId(edited.definition, part);
  for (const each of elements) completeListItems(edited.definition.kind, type, schema, each, ({ line }) => !line);
}

export async function setValue(
  edited: Edited,
  part: PartId,
  title: string,
  path: string,
  value: NewValue,
): Promise<ChangeOutcome> {
  const { definition } = edited;
  const step = definition.kind === 'transformation' && kindOfPart(part) === 'node' && nodeWithId(definition, part);
  const old =
    step &&
    title === OWN_SECTION &&
    [...settingsAt(edited.schemaOf(step), step.xml)].find((each) => each.path === path);
  if (!old || !namesNewField(old.setting) || typeof value !== 'string') {
    write(edited, part, title, path, value);
    return {};
  }

  // Where a step renames a field, an empty new name stands for the old one.
  const sourceOf = (name: string): string | undefined =>
    declarationsOf(edited, step)?.flow.renames.find(({ to }) => sameName(to, name))?.from;
  const layouts = await layoutsOf(edited);
  const to = value || sourceOf(old.text);
  write(edited, part, title, path, value);
  const from = old.text || sourceOf(value);
  return from && to && from !== to ? new FieldRenamer(edited, layouts, { from, to }).followFrom(step) : {};
}

/** The tag that tells the items of a list apart: the one for an incoming field, or else the first that is text. */
function keyAmong(parts: Schema, item: Record<string, NewValue>): string {
  const filled = [...settingsByTag(parts)].filter(
    ([tag, { setting }]) => tag in item && !setting.choices && setting.kind !== 'flag',
  );
  const [key = Object.keys(item)[0]] = filled.find(([, { setting }]) => namesField(setting)) ?? filled.at(0) ?? [];
  return key;
}

/** Adds the items that Spoon's "Get fields" would, but for those that the list has. */
export function addFields(given: Edited, part: PartId, listTag: string): Promise<ChangeOutcome> {
  return withDatabases(given, async (edited) => {
    const { definition } = edited;
    const node = nodeWithId(definition, part);
    const input = await mainInputOf(edited, node);
    const variables = variablesOf(definition, edited.start);
    const proposed = await getFields({ context: edited.start.runtime, definition, node, variables, input, listTag });

    const schema = edited.schemaOf(node);
    const items = new SettingsEditor(schema, [node.xml]).get(listTag) as Values[];
    const { label = 'The list', parts = {} } = settingWithTag(schema, listTag).setting;
    const key = keyAmong(parts, proposed.at(0) ?? {});
    const known = items.map((item) => item[key] as string);
    const added = proposed.filter((item) => !hasName(known, item[key] as string));
    write(edited, part, OWN_SECTION, listTag, [...items, ...added]);
    if (!proposed.length) return { notice: 'No fields were found.' };
    return added.length ? {} : { notice: `${label} has all the fields already.` };
  });
}

/** The tags that tell apart the places where one entry is drawn. */
const OWN_TO_COPY = ['nr', 'xloc', 'yloc', 'parallel', 'draw'];

export function setXml({ definition }: Edited, part: PartId, wanted: XmlNode): ChangeOutcome {
  const element = elementWithId(definition, part);
  if (wanted.name !== element.name) throw new Error(`The outermost element must be <${element.name}>.`);
  if (kindOfPart(part) !== 'node') {
    giveContent(element, wanted);
    return {};
  }
  const node = nodeWithId(definition, part);
  if (textAt(wanted, 'name') !== node.name)
    throw new Error('Change the name in its own box, so that the hops follow it.');
  for (const copy of copiesOf(definition, node)) {
    const own = (child: XmlNode): XmlNode | undefined =>
      copy !== element && OWN_TO_COPY.includes(child.name)
        ? copy.children.find(({ name }) => name === child.name)
        : undefined;
    giveContent(copy, { ...wanted, children: wanted.children.map((child) => own(child) ?? child) });
  }
  return {};
}
