import {
  choice,
  expanded,
  fieldName,
  flag,
  group,
  list,
  onlyIf,
  required,
  text,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { nameUnlessInField, outputNameSettings } from './output-name.js';

const { extension, addsCopyNumber, addsDate, addsTime } = outputNameSettings;

const isCustom = ({ isCustom }: { isCustom: boolean }): boolean => isCustom;
const isStandard = ({ isCustom }: { isCustom: boolean }): boolean => !isCustom;

const customField = {
  tag: required(expanded('tag', { label: 'Tag' })),
  field: required(fieldName('field', { label: 'Field' })),
};

export const rssSettings = {
  file: group(
    'file',
    { name: nameUnlessInField, extension, addsCopyNumber, addsDate, addsTime },
    { label: 'Output File' },
  ),
  nameField: onlyIf(
    flag('file/is_filename_in_field', { label: 'Filename defined in a field' }),
    required(fieldName('file/filename_field', { label: 'Filename field', about: 'The first row names the file.' })),
  ),
  createsFolder: flag('file/create_parent_folder', { label: 'Create Parent folder' }),
  addsToResult: flag('file/AddToResult', { label: 'Add File to result' }),
  encoding: text('encoding', { label: 'Encoding', default: 'iso-8859-1', holds: 'encoding' }),
  isCustom: flag('customrss', { label: 'Create custom RSS' }),
  version: usedIf(
    isStandard,
    choice('version', ['rss_2.0', 'rss_1.0', 'rss_0.94', 'rss_0.93', 'rss_0.92', 'atom_1.0', 'atom_0.3'], {
      label: 'Version',
      about: 'Only `rss_2.0` is supported.',
    }),
  ),
  channel: usedIf(
    isStandard,
    group(
      '',
      {
        title: required(fieldName('channel_title', { label: 'Channel title field' })),
        description: required(fieldName('channel_description', { label: 'Channel description field' })),
        link: required(fieldName('channel_link', { label: 'Channel link field' })),
        date: fieldName('channel_pubdate', { label: 'Channel pubdate field' }),
        language: fieldName('channel_language', { label: 'Channel language field' }),
        author: fieldName('channel_author', { label: 'Channel author field' }),
        copyright: fieldName('channel_copyright', { label: 'Channel copyright field' }),
        image: onlyIf(
          flag('addimage', { label: 'Add image', about: "As in Kettle, the image has the channel's title and link." }),
          group('', {
            url: required(fieldName('channel_image_url', { label: 'Image URL field' })),
            description: fieldName('channel_image_description', { label: 'Image description field' }),
          }),
        ),
      },
      { label: 'Channel' },
    ),
  ),
  item: usedIf(
    isStandard,
    group(
      '',
      {
        title: fieldName('item_title', { label: 'Item title field' }),
        description: fieldName('item_description', { label: 'Item description field' }),
        link: fieldName('item_link', { label: 'Item link field' }),
        date: fieldName('item_pubdate', { label: 'Item pubdate field' }),
        author: fieldName('item_author', { label: 'Item author field' }),
        point: onlyIf(
          flag('addgeorss', { label: 'Add GeoRSS' }),
          group('', {
            isW3c: flag('usegeorssgml', { label: 'GeoRSS GML' }),
            latitude: required(fieldName('geopointlat', { label: 'Latitude field' })),
            longitude: required(fieldName('geopointlong', { label: 'Longitude field' })),
          }),
        ),
      },
      { label: 'Item' },
    ),
  ),
  hasItemTag: usedIf(isCustom, flag('displayitem', { label: 'Display item tag' })),
  channelFields: usedIf(
    isCustom,
    list('fields/channel_custom_fields', customField, { label: 'Channel custom fields' }),
  ),
  itemFields: usedIf(isCustom, list('fields/Item_custom_fields', customField, { label: 'Item custom fields' })),
  namespaces: usedIf(
    isCustom,
    list(
      'namespaces/namespace',
      {
        prefix: expanded('namespace_tag', { label: 'Prefix' }),
        uri: expanded('namespace_value', { label: 'Namespace' }),
      },
      { label: 'Custom Namespace' },
    ),
  ),
};

export type RssSettings = SettingsOf<typeof rssSettings>;
