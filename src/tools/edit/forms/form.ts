// Makes a part's form from its settings. No type of step has a form of its own.
import type { Schema, Setting } from '../../../document/settings.js';
import { settingsByTag, UNEXPANDED, writtenValues } from '../../../document/settings/written.js';
import { fragmentText } from '../../../document/xml-fragment.js';
import { element, find, findAll, joinPaths, textAt, type XmlNode } from '../../../document/xml.js';
import { attempt } from '../../../values/errors.js';
import type { Edited } from '../edited.js';
import type { HiddenSecrets } from '../hidden-secrets.js';
import { elementWithId, nodeId, nodesOf } from '../parts.js';
import { labelOf, settingsOfKind } from '../placed-settings.js';
import type { Form, PartId, SectionView, SettingView, Values } from '../protocol.js';
import { controlOf } from './controls.js';
import { sectionsOf, type Section } from './sections.js';

const EMPTY = element('empty');

export function formOf(edited: Edited, part: PartId, secrets: HiddenSecrets): Form {
  const sections = sectionsOf(edited, part).map((section): SectionView => {
    const { title, schema, elements } = section;
    const node = secrets.hide(elements[0], secretElements([section]));
    const values = writtenValues(schema, node);
    return { title, values, settings: distinct(viewsOf(schema, node, { path: '', outer: {}, values })) };
  });
  return { part, sections };
}

/** A part as text to edit. */
export function xmlOf(edited: Edited, part: PartId, secrets: HiddenSecrets): string {
  const { definition } = edited;
  const all = [...nodesOf(definition).map(nodeId), ...definition.connections.map((_, index) => `connection:${index}`)];
  const sections = (part === 'file' ? all : [part]).flatMap((each) => sectionsOf(edited, each));
  return fragmentText(secrets.hide(elementWithId(definition, part), secretElements(sections)));
}

function secretElements(sections: Section[]): Set<XmlNode | undefined> {
  const settings = sections.flatMap(({ schema, elements }) =>
    elements.flatMap((each) => settingsOfKind(schema, each, 'secret')),
  );
  return new Set(settings.map((each) => each.element));
}

interface Surroundings {
  /** The path of the group that the settings are in, and its label. */
  path: string;
  group?: string;
  isIdle?: boolean;
  /** What the settings around that group read as. */
  outer: object;
  /** The written values of the whole section. Without them, the settings are the columns of a list. */
  values?: Values;
  /** For the columns of a list: its items. */
  items?: XmlNode[];
}

const hasText = ({ text, children }: XmlNode): boolean => !/^\s*(N|false|-1)?\s*$/.test(text) || children.some(hasText);

const isFilledIn = (holders: XmlNode[], tag: string): boolean =>
  holders.some((each) => findAll(each, tag).some(hasText));

/** Where two settings read one tag, only the first is shown. */
const distinct = (views: SettingView[]): SettingView[] =>
  views.filter(({ tag }, i) => views.findIndex((each) => each.tag === tag) === i);

/** Leaves out the settings that are switched off, and those that only old files fill in. */
function viewsOf(schema: Schema, node: XmlNode, around: Surroundings): SettingView[] {
  const { path, group, values } = around;
  const read = Object.fromEntries(
    Object.entries(schema).map(([name, each]) => [name, attempt(() => each.read(node, UNEXPANDED))]),
  );
  const outer = { ...around.outer, ...read };

  return Object.entries(schema).flatMap(([name, setting]): SettingView[] => {
    const { kind, parts = {}, sources, isUsed } = setting;
    const tag = joinPaths(path, setting.tag);
    const isIdle = around.isIdle || (values && isUsed && attempt(() => !isUsed(outer as never)));
    const isOnlyShownIfFilled = setting.isLegacy || kind === 'refused' || !setting.write;
    if (isOnlyShownIfFilled && !isFilledIn(around.items ?? [node], setting.tag)) return [];
    if (sources) return referenceViews(setting, node, around);
    if (kind === 'group') {
      const isOff =
        values && parts.enabled && parts.value && read[name] === undefined && !parts.enabled.read(node, UNEXPANDED);
      const inner = {
        path: tag,
        group: setting.label ?? group,
        isIdle,
        outer,
        values,
        items: around.items?.flatMap((item) => findAll(item, setting.tag)),
      };
      return viewsOf(isOff ? { enabled: parts.enabled } : parts, find(node, setting.tag) ?? EMPTY, inner);
    }
    return [
      {
        tag,
        label: labelOf(setting),
        about: setting.about?.replaceAll('`', ''),
        group,
        isIdle,
        isRequired: setting.isRequired,
        ...shapeOf(setting, tag, around.items ?? [node], values),
      },
    ];
  });
}

function shapeOf(
  setting: Setting<unknown>,
  tag: string,
  holders: XmlNode[],
  values: Values = {},
): Omit<SettingView, 'tag' | 'label'> {
  const { parts, headings, columns, isCondition, getFields } = setting;
  const column = (key: string, label: string): SettingView => ({ tag: key, label, control: 'text' });
  if (!setting.write) return { control: 'XML' };
  if (isCondition) return { control: 'condition' };
  if (columns) return { control: 'records', parts: Object.entries(columns).map(([key, label]) => column(key, label)) };
  if (!parts) return controlOf(setting, Array.isArray(values[tag]));
  const items = holders.flatMap((holder) => setting.items?.find(holder) ?? []);
  if (!headings)
    return {
      control: 'list',
      parts: distinct(viewsOf(parts, EMPTY, { path: '', outer: {}, items })),
      getsFields: Boolean(getFields),
    };
  const [cellsTag] = settingsByTag(parts).keys();
  const names = (values[headings] as Values[]).map((item) => Object.values(item)[0] as string);
  return { control: 'cells', parts: names.map((name) => column(cellsTag, name)) };
}

/** A file to run. Its name in a repository is shown only where the file has one. */
function referenceViews(
  { sources = {}, label, tag }: Setting<unknown>,
  node: XmlNode,
  { path, group }: Surroundings,
): SettingView[] {
  const view = (source: string, given: Partial<SettingView>): SettingView => ({
    tag: joinPaths(path, sources[source].tag),
    label: label ?? tag,
    control: 'text',
    group,
    ...given,
  });
  const file = view('file', { offer: 'path' });
  if (!textAt(node, sources.name.tag) && !textAt(node, sources.method.tag).startsWith('rep_')) return [file];
  const options = [
    { value: 'filename', label: 'File name' },
    { value: 'rep_name', label: 'Name in a repository' },
  ];
  return [
    view('method', { label: 'Found by', control: 'choice', options, default: 'filename' }),
    file,
    view('directory', { label: 'Repository directory' }),
    view('name', { label: 'Name in the repository' }),
  ];
}
