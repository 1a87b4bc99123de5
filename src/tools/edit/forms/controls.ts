import type { Setting, SettingKind } from '../../../document/settings.js';
import { valueTypes } from '../../../values/value.js';
import { namesNewField } from '../placed-settings.js';
import type { Offer, SettingView } from '../protocol.js';

const OFFERS: Partial<Record<SettingKind, Offer>> = {
  field: 'field',
  'changed field': 'field',
  'info step': 'previous step',
  'target step': 'next step',
  connection: 'connection',
  path: 'path',
};

const DATE_MASKS = [
  'yyyy-MM-dd',
  'yyyy-MM-dd HH:mm:ss',
  'yyyy/MM/dd HH:mm:ss.SSS',
  "yyyy-MM-dd'T'HH:mm:ssXXX",
  'yyyyMMdd',
  'dd/MM/yyyy',
  'MM/dd/yyyy',
];

const COMMON_VALUES: Record<NonNullable<Setting<unknown>['holds']>, () => readonly string[]> = {
  'date mask': () => DATE_MASKS,
  mask: () => ['#', '0.00', '#.##', '#,##0.00', ...DATE_MASKS],
  encoding: () => [
    'UTF-8',
    'ISO-8859-1',
    'windows-1252',
    'windows-1251',
    'GBK',
    'GB18030',
    'Big5',
    'Shift_JIS',
    'UTF-16',
  ],
  'time zone': () => Intl.supportedValuesOf('timeZone'),
  'regular expression': () => [],
};

function controlFor(setting: Setting<unknown>): SettingView['control'] {
  const { kind, language } = setting;
  if (kind === 'flag' || kind === 'secret' || kind === 'choice') return kind;
  if (kind === 'type') return 'choice';
  if (namesNewField(setting)) return 'name';
  return language ? 'code' : 'text';
}

function defaultOf({ kind, default: value }: Setting<unknown>): string {
  if (kind === 'flag') return value ? 'Y' : 'N';
  return value === -1 ? '' : String(value ?? '');
}

/** How a setting that is one text, or a list of texts, is edited. */
export function controlOf(setting: Setting<unknown>, isList: boolean): Omit<SettingView, 'tag' | 'label'> {
  const { kind, language, names, choices, suggestions, holds, choiceLabels } = setting;
  const words = kind === 'type' ? valueTypes : (suggestions ?? choices ?? (holds && COMMON_VALUES[holds]()));
  return {
    control: isList ? 'texts' : controlFor(setting),
    language,
    default: defaultOf(setting),
    options: words?.map((value) => ({ value, label: choiceLabels?.[value] })),
    offer: names === 'new field' ? undefined : (names ?? OFFERS[kind]),
  };
}
