// What the editor inserts, with all the tags that Spoon writes.
import type { FileKind, Schema } from '../../../document/settings.js';
import { elementAt, insertChild, removeAll, setTextAt } from '../../../document/xml-edit.js';
import { parseDocument } from '../../../document/xml-parse.js';
import { saveDocument } from '../../../document/xml-save.js';
import type { XmlNode } from '../../../document/xml.js';
import { field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import { platform } from '../../../values/platform.js';
import { derivedSettings } from './derived.js';
import { completeLists } from './list-items.js';
import { recordedPart, recordedSettings } from './recorded.js';
import { elementFrom, type Template } from './template.js';

/** Where the type's own settings go among the tags that all steps or entries have. */
const OWN_SETTINGS = '...';

function nodeTemplate(kind: FileKind, type: string, settings: Schema): Template {
  const common = recordedPart(kind === 'job' ? 'entry' : 'step');
  const own = recordedSettings(kind, type) ?? derivedSettings(settings);
  // A plugin's setting may have one of the common tags, such as `description`.
  const added = own.filter(({ tag }) => !common.children.some((each) => each.tag === tag));
  return { ...common, children: common.children.flatMap((each) => (each.tag === OWN_SETTINGS ? added : each)) };
}

/** A step or entry as Spoon makes it when it is dropped, without a name. The type `DUMMY` gives the Dummy entry. */
export function newNodeXml(kind: FileKind, type: string, settings: Schema): XmlNode {
  const node = elementFrom(nodeTemplate(kind, type, settings));
  setTextAt(node, 'type', kind === 'job' && type === 'DUMMY' ? 'SPECIAL' : type);
  return node;
}

/** Gives each new list item of a step or entry the tags that it lacks, with the values of an empty row. */
export function completeListItems(
  kind: FileKind,
  type: string,
  settings: Schema,
  node: XmlNode,
  isNew: (item: XmlNode) => boolean,
): void {
  completeLists(settings, node, nodeTemplate(kind, type, settings), isNew);
}

function startEntry(): XmlNode {
  const entry = newNodeXml('job', 'SPECIAL', {});
  for (const [tag, text] of Object.entries({ name: 'Start', xloc: '96', yloc: '96' })) setTextAt(entry, tag, text);
  return entry;
}

/** A transformation without steps, or a job with only its Start entry. */
export function newFileBytes(kind: FileKind, name: string): Uint8Array {
  const root = elementFrom(recordedPart(kind));
  const info = elementAt(root, kind === 'job' ? '' : 'info');
  const now = formatter(field('now', 'Date'))(platform.now()) ?? '';
  for (const [tag, text] of Object.entries({ name, created_date: now, modified_date: now })) setTextAt(info, tag, text);
  if (kind === 'job') insertChild(elementAt(root, 'entries'), startEntry());

  // The placeholder shows how far to indent.
  const outline = `<?xml version="1.0" encoding="UTF-8"?>\n<${kind}>\n  <placeholder/>\n</${kind}>\n`;
  const document = parseDocument(new TextEncoder().encode(outline), name);
  removeAll(document, 'placeholder');
  for (const child of root.children) insertChild(document, child);
  return saveDocument(document);
}

/** A connection to PostgreSQL, without a server. */
export function newConnectionXml(name: string): XmlNode {
  const connection = elementFrom(recordedPart('connection'));
  setTextAt(connection, 'name', name);
  return connection;
}

export const newNoteXml = (): XmlNode => elementFrom(recordedPart('notepad'));

/** Error handling that is enabled, and names no step yet. */
export const newErrorHandlingXml = (): XmlNode => elementFrom(recordedPart('error'));
