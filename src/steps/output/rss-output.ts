import { hexReference, xmlEncoder, xmlName } from '../../formats/xml/markup.js';
import {
  customStyle,
  dublinCoreDate,
  elementLines,
  feedFrame,
  pointElements,
  rssDate,
  standardNamespaces,
  standardStyle,
  type FeedElement,
} from '../../formats/xml/rss-writer.js';
import { RowList } from '../../io/spill/row-list.js';
import { defineStep, fromSettings, writesFile } from '../../sdk/index.js';
import { UnsupportedError } from '../../values/errors.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { outputNameReader } from '../shared/file-names.js';
import { heldUntilEnd } from '../shared/held-drafts.js';
import { outputName, writesOutput } from '../shared/output-name.js';
import { storageOf } from '../shared/rows/storage.js';
import { rssSettings, type RssSettings } from '../shared/rss-settings.js';

/** Makes the channel's own elements from the first row, and an item's from each. */
type Parts = Record<'channel' | 'item', (row: Row) => FeedElement[]>;

function standardParts({ channel, item }: RssSettings, input: Layout): Parts {
  const textIn = (row: Row, name: string): string | null => (name ? input.find(name).readerAs('String')(row) : null);
  const dateIn = (row: Row, name: string): number | null => (name ? input.find(name).readerAs('Date')(row) : null);
  function needed(row: Row, name: string, what: string): string {
    const text = textIn(row, name);
    if (!text) throw new Error(`A feed needs ${what}, and the first row has none.`);
    return text;
  }

  return {
    channel(row) {
      const { image } = channel;
      const title: FeedElement = ['title', needed(row, channel.title, 'a title')];
      const link: FeedElement = ['link', needed(row, channel.link, 'a link')];
      const imageParts: FeedElement[] | undefined = image && [
        title,
        ['url', needed(row, image.url, "its image's URL")],
        link,
        ['description', textIn(row, image.description)],
      ];
      return [
        title,
        link,
        ['description', needed(row, channel.description, 'a description')],
        ['language', textIn(row, channel.language)],
        ['copyright', textIn(row, channel.copyright)],
        ['pubDate', rssDate(dateIn(row, channel.date))],
        ['dc:creator', textIn(row, channel.author)],
        ['dc:date', dublinCoreDate(dateIn(row, channel.date))],
        ['dc:language', textIn(row, channel.language)],
        ['dc:rights', textIn(row, channel.copyright)],
        ['image', imageParts ?? null],
      ];
    },
    item(row) {
      const { point } = item;
      const parts: FeedElement[] = [
        ['title', textIn(row, item.title)],
        ['link', textIn(row, item.link)],
        ['description', textIn(row, item.description)],
        ['pubDate', rssDate(dateIn(row, item.date))],
        ['guid', textIn(row, item.link)],
        ['dc:creator', textIn(row, item.author)],
        ['dc:date', dublinCoreDate(dateIn(row, item.date))],
        ...(point ? pointElements(textIn(row, point.latitude), textIn(row, point.longitude), point.isW3c) : []),
      ];
      return [['item', parts]];
    },
  };
}

function customParts({ channelFields, itemFields, hasItemTag }: RssSettings, input: Layout): Parts {
  function reader(fields: RssSettings['itemFields']): Parts['item'] {
    const columns = fields.map(({ tag, field }) => ({ tag: xmlName(tag), read: input.find(field).readerAs('String') }));
    return (row) => columns.map(({ tag, read }) => [tag, read(row) ?? '']);
  }
  const item = reader(itemFields);
  return { channel: reader(channelFields), item: hasItemTag ? (row) => [['item', item(row)]] : item };
}

export default defineStep({
  type: 'RssOutput',
  name: 'RSS output',
  kind: 'sink',
  summary: 'Writes an RSS 2.0 feed with an item for each row. The first row also describes the channel.',
  differences: [
    "The file is in the encoding that it declares. Kettle writes it in the system's.",
    'A file name in a field, and a null in a custom feed, are written. Kettle fails.',
  ],
  settings: rssSettings,
  flow: fromSettings,
  effects: ({ file, nameField }) => [nameField === undefined ? writesOutput(file) : writesFile()],
  verify({ isCustom, version }) {
    if (!isCustom && version !== 'rss_2.0')
      throw new UnsupportedError(`The feed version ${version}`, 'Choose rss_2.0, or write the feed with XML output.');
  },
  create({ settings, input, step }) {
    const { isCustom, nameField, encoding } = settings;
    const parts = (isCustom ? customParts : standardParts)(settings, input);
    const style = isCustom ? customStyle : standardStyle;
    const encode = xmlEncoder(encoding, hexReference);
    const hold = heldUntilEnd(step);
    // The root element declares the namespaces that are used, so the items wait until the last has come.
    const pieces = new RowList(storageOf(step));
    const prefixes = new Set<string>();
    let path: string | undefined;

    function add(elements: FeedElement[]): void {
      const lines = elementLines(elements, style);
      for (const [, prefix] of lines.matchAll(/<(\w+):/g)) prefixes.add(prefix);
      pieces.add([lines]);
    }

    function* chunks(): Generator<Uint8Array> {
      const namespaces = isCustom
        ? settings.namespaces.map(({ prefix, uri }) => [prefix, uri])
        : Object.entries(standardNamespaces).filter(([prefix]) => prefixes.has(prefix));
      const [start, end] = feedFrame(encoding, namespaces, style);
      yield encode(Buffer.from(start));
      for (const [lines] of pieces) yield encode(Buffer.from(lines as string));
      yield encode(Buffer.from(end));
    }

    return {
      row(row) {
        if (path === undefined) {
          const name =
            nameField === undefined ? outputName(settings.file, step) : outputNameReader(step, nameField)(row);
          path = step.files.resolve(name);
          add(parts.channel(row));
        }
        add(parts.item(row));
        step.counters.output++;
        return row;
      },
      async end() {
        if (path === undefined) return;
        await step.files.write(path, chunks(), { createFolder: settings.createsFolder, hold });
        if (settings.addsToResult && !isCustom) step.addResultFile(path);
      },
    };
  },
});
