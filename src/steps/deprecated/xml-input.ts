import { XmlDocument, XmlElement } from 'libxml2-wasm';
import {
  defineStep,
  flag,
  integer,
  list,
  newField,
  onlyIf,
  parallelList,
  path,
  required,
  text,
  type Setting,
} from '../../sdk/index.js';
import { parseXml } from '../../formats/xml/document.js';
import { fullName } from '../../formats/xml/nodes.js';
import { fileNameOf, readWhole } from '../../io/file-system/input-file.js';
import { requireListed } from '../../io/file-system/listing.js';
import { Layout } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import { trim } from '../../values/text.js';
import type { Row } from '../../values/value.js';
import { withFileName } from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { trimmedField } from '../shared/field-settings.js';
import { countField, textField } from '../shared/file-fields.js';
import {
  addReadFile,
  readerFlow,
  readsFiles,
  requireAny,
  requireNamedFile,
  selectionSettings,
} from '../shared/input-files.js';

type Parent = XmlDocument | XmlElement;

const isNamed = (node: Parameters<typeof fullName>[0], name: string): boolean =>
  fullName(node).toLowerCase() === name.toLowerCase();

function childrenNamed(parent: Parent | undefined, name: string): XmlElement[] {
  const children = parent instanceof XmlDocument ? [parent.root] : (parent?.find('*') ?? []);
  return children.filter((child) => child instanceof XmlElement).filter((child) => isNamed(child, name));
}

/** Kettle takes the first child that has a value, even if it is a comment. */
const valueOf = (node: Parent | undefined): string | null =>
  node instanceof XmlElement ? (node.get('node()[not(self::*)]')?.content ?? null) : null;

/** Reads the value at some positions: `E=name/2` is an element, `A=name` an attribute, and `R=` the node itself. */
function positionReader(positions: string[]): (item: Parent) => string | null {
  const moves = positions.map((position) => {
    const [, kind, name, number] = /^\s*([EAR])\s*=\s*([^/]*?)\s*(?:\/(.*))?$/i.exec(position) ?? [];
    if (!kind) throw new Error(`The position "${position}" does not start with E=, A= or R=.`);
    return { kind: kind.toUpperCase(), name, index: Math.max(0, (Number(number) || 1) - 1) };
  });
  return (item) => {
    let node: Parent | undefined = item;
    for (const { kind, name, index } of moves) {
      if (kind === 'E') node = childrenNamed(node, name).at(index);
      else if (node instanceof XmlElement) {
        const value = kind === 'R' ? valueOf(node) : node.attrs.find((each) => fullName(each) === name)?.value;
        if (typeof value === 'string') return value;
      }
    }
    return moves.at(-1)?.kind === 'E' ? valueOf(node) : null;
  };
}

/** The elements that the last name of a location repeats. A location of one name gives the document itself. */
function itemsAt(document: XmlDocument, location: string[]): Parent[] {
  let section: Parent | undefined = document;
  for (const name of location.slice(0, -1)) section = childrenNamed(section, name).at(0);
  const items = childrenNamed(section, location[location.length - 1]);
  return location.length > 1 ? items : items.map(() => document);
}

const positionList = (label: string, itemLabel: string): Setting<{ name: string }[]> =>
  list('positions/position', { name: text('', { label: itemLabel }) }, { label });
const namesOf = (positions: { name: string }[]): string[] => positions.map(({ name }) => name);

export default defineStep({
  type: 'XMLInput',
  name: 'XML input',
  kind: 'source',
  summary: 'Gives a row for each repeated element of an XML file. It holds each file in memory.',
  differences: ['External entities and DTDs are never read.'],
  settings: {
    files: parallelList(
      'file',
      { name: selectionSettings.name, wildcard: selectionSettings.wildcard },
      { label: 'Selected files' },
    ),
    location: required(positionList('Location', 'Elements')),
    fields: list(
      'fields/field',
      { ...readFieldSettings, name: newField('name', { label: 'Name' }), at: positionList('Position', 'Position') },
      { label: 'Fields' },
    ),
    fileNameField: onlyIf(
      flag('include', { label: 'Include filename in output' }),
      newField('include_field', { label: 'Filename fieldname' }),
    ),
    rowNumberField: onlyIf(
      flag('rownum', { label: 'Rownum in output' }),
      newField('rownum_field', { label: 'Rownum fieldname' }),
    ),
    limit: integer('limit', {
      label: 'Limit',
      default: 0,
      about: 'As in Kettle, the step stops one row short of it. With 0, there is no limit.',
    }),
    skipped: integer('skip', { label: 'Nr of rows to skip', default: 0, about: 'It counts in each file.' }),
    base: path('file_base_uri', { label: 'Base URI', about: 'It only serves external entities, so it is not used.' }),
    ignoresEntities: flag('ignore_entities', { label: 'Ignore entities', about: 'External ones are never read.' }),
    knowsNamespaces: flag('namespace_aware', { label: 'Namespace aware', about: 'Prefixes must be declared.' }),
  },
  flow: ({ fields }) => readerFlow(fields, undefined),
  effects: ({ files }) => readsFiles(files, false),
  check({ settings }) {
    requireNamedFile(settings.files);
    for (const { at } of settings.fields) positionReader(namesOf(at));
  },
  layout: ({ settings }) =>
    Layout.empty.add(
      ...settings.fields.map(trimmedField),
      ...textField(settings.fileNameField, 100),
      ...countField(settings.rowNumberField),
    ),
  create({ settings, step }) {
    const { fileNameField, rowNumberField, limit } = settings;
    let previous: Row | undefined;
    const readers = settings.fields.map((each, i) => {
      const [read, parse] = [positionReader(namesOf(each.at)), parser(trimmedField(each))];
      return (item: Parent) => {
        const written = read(item);
        const value = trim(written ?? '', each.trim);
        if (each.repeats && previous && !value) return previous[i];
        return written === null ? null : parse(value);
      };
    });
    return {
      async run() {
        const selections = settings.files.map((each) => ({ ...each, isRequired: true }));
        const files = requireAny(requireListed(await step.files.listFiles(selections)));
        for (const file of files) {
          let document: XmlDocument | undefined;
          try {
            const options = { keepsCdata: true, ignoresNamespaces: !settings.knowsNamespaces };
            document = parseXml(await readWhole(file), options);
            addReadFile(step, file);
            for (const item of itemsAt(document, namesOf(settings.location)).slice(Math.max(0, settings.skipped))) {
              previous = readers.map((read) => read(item));
              const number = ++step.counters.input;
              step.put([
                ...previous,
                ...(fileNameField ? [fileNameOf(file)] : []),
                ...(rowNumberField ? [number] : []),
              ]);
              if (limit > 0 && number + 1 >= limit) return;
              if (step.isFull) await step.flush();
            }
          } catch (error) {
            throw withFileName(file, error);
          } finally {
            document?.dispose();
          }
        }
      },
    };
  },
});
