import { NotAFeedError, readFeed, textOfHtml, type FeedItem } from '../../formats/xml/feed.js';
import { certificateDifference } from '../../io/network/trust.js';
import { SHORT, stylePattern } from '../../languages/shared/masks.js';
import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  isStop,
  list,
  newField,
  onlyIf,
  readsFile,
  readsUrl,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { dateFormatter } from '../../values/date-format.js';
import { dateMask } from '../../values/date-mask.js';
import { parseDate } from '../../values/date-parse.js';
import { messageOf } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { isDateType, type Row, type Value } from '../../values/value.js';
import { countField, rowNumberFieldSetting, textField } from '../shared/file-fields.js';
import { rowLimitSetting } from '../shared/input-files.js';
import { fetchDocument, HttpStatusError } from '../shared/network/fetch-document.js';
import { textReader } from '../shared/network/fields.js';
import { openClient } from '../shared/network/http-call.js';
import { fieldOf, repeater, textConverter, textValueSettings } from '../shared/text-values.js';

const texts = {
  title: ({ title }) => title,
  link: ({ link }) => link,
  descriptiontext: ({ html }) => html && textOfHtml(html),
  descriptionhtml: ({ html }) => html,
  comments: ({ comments }) => comments,
  guid: ({ guid }) => guid,
  pubdate: ({ published }) =>
    published === undefined ? undefined : dateFormatter(stylePattern(SHORT, SHORT))(published),
} satisfies Record<string, (item: FeedItem) => string | undefined>;

const itemField = {
  ...textValueSettings,
  column: choice('column', Object.keys(texts) as (keyof typeof texts)[], {
    label: 'Column',
    otherwise: 'title',
    choiceLabels: {
      descriptiontext: 'description as text',
      descriptionhtml: 'description as HTML',
      pubdate: 'publication date',
    },
  }),
};

function valueReader(declared: SettingsOf<typeof itemField>): (item: FeedItem) => Value {
  const convert = textConverter(declared);
  const repeat = repeater(declared);
  if (declared.column === 'pubdate' && isDateType(declared.type)) return ({ published }) => repeat(published ?? null);
  return (item) => {
    const text = texts[declared.column](item);
    return repeat(text ? convert(text) : null);
  };
}

function earliestTime(readFrom: string): number | undefined {
  const time = readFrom ? parseDate(readFrom, dateMask('yyyy-MM-dd'), false) : undefined;
  if (readFrom && time === undefined) throw new Error(`The date "${readFrom}" does not have the form yyyy-MM-dd.`);
  return time as number | undefined;
}

/** Kettle's error code for a feed that could not be fetched. */
function fetchErrorCode(url: string, error: unknown): string {
  if (!URL.canParse(url)) return 'BadURL';
  if (error instanceof HttpStatusError) return error.status === 404 ? 'FileNotFound' : 'TransferError';
  if (!/^http/i.test(url)) return 'FileNotFound';
  return messageOf(error).includes('ENOTFOUND') ? 'UnknownHost' : 'TransferError';
}

export default defineStep({
  type: 'RssInput',
  name: 'RSS input',
  kind: 'source',
  summary: 'Gives a row for each item of RSS or Atom feeds.',
  differences: [
    certificateDifference,
    "The GUID is the feed's own, or else the link. Kettle gives a hash that changes with the server's address.",
    'An item without a title or link is kept, where Kettle drops it. Its HTML is as the feed has it, where Kettle strips some tags.',
    'An Atom entry has its date. With "Read articles from", an item without a date is kept, where Kettle fails.',
  ],
  settings: {
    urls: usedIf(
      ({ urlField }: { urlField?: unknown }) => urlField === undefined,
      list('urls/url', { url: expanded('', { label: 'URL' }) }, { label: 'URL list' }),
    ),
    urlField: onlyIf(
      flag('url_in_field', { label: 'URL is defined in a field' }),
      fieldName('url_field_name', { label: 'URL field' }),
    ),
    readFrom: expanded('read_from', {
      label: 'Read articles from',
      about: 'Items that were published by the start of this day, written as yyyy-MM-dd, are left out.',
    }),
    limit: rowLimitSetting,
    fields: list('fields/field', itemField, {
      label: 'Fields',
      getFields: { from: 'choices', name: 'name', path: 'column' },
    }),
    sourceField: onlyIf(
      flag('include_url', { label: 'Include url in output' }),
      newField('url_Field', { label: 'URL fieldname', expands: true }),
    ),
    rowNumberField: rowNumberFieldSetting,
  },
  effects: ({ urls, urlField }) =>
    urlField === undefined
      ? urls.map(({ url }) => (/^file:/i.test(url) ? readsFile(url) : readsUrl(url)))
      : [readsUrl(), readsFile()],
  flow: ({ urlField }) => (urlField === undefined ? { keeps: [] } : {}),
  keepsLazy: true,
  verify({ readFrom }) {
    earliestTime(readFrom);
  },
  layout: ({ settings, input }) =>
    (settings.urlField === undefined ? Layout.empty : input).add(
      ...settings.fields.map(fieldOf),
      ...textField(settings.sourceField, 100),
      ...countField(settings.rowNumberField),
    ),
  create({ settings, input, step }) {
    const { urlField, sourceField, rowNumberField } = settings;
    const limit = settings.limit > 0 ? settings.limit : Infinity;
    const earliest = earliestTime(settings.readFrom) ?? -Infinity;
    const readers = settings.fields.map(valueReader);
    const urlOf = textReader(input, urlField);
    const client = openClient(step, {});
    let count = 0;

    async function rowsOf(url: string, leading: Row): Promise<Row[]> {
      let bytes: Buffer | undefined;
      try {
        bytes = await fetchDocument(url, client, step);
        const items = readFeed(bytes).filter(({ published = Infinity }) => published > earliest);
        return items.slice(0, limit - count).map((item) => {
          count++;
          return [
            ...leading,
            ...readers.map((read) => read(item)),
            ...(sourceField ? [url] : []),
            ...(rowNumberField ? [count] : []),
          ];
        });
      } catch (error) {
        if (isStop(error)) throw error;
        const description = bytes ? `${url}: ${messageOf(error)}` : messageOf(error);
        if (!step.hasErrorHop) throw new Error(description, { cause: error });
        const contentCode = error instanceof NotAFeedError ? 'BadRSSFormat' : 'XMLError';
        step.reject(leading, { description, fields: url, code: bytes ? contentCode : fetchErrorCode(url, error) });
        return [];
      }
    }

    return {
      async run() {
        if (urlField === undefined) {
          step.input.discard();
          for (const { url } of settings.urls) if (count < limit) await step.send(await rowsOf(url, []));
          return;
        }
        for await (const rows of step.input)
          for (const row of rows) if (count < limit) await step.send(await rowsOf(urlOf(row), row));
      },
    };
  },
});
