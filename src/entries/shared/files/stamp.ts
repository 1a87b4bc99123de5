import { extname } from 'node:path';
import { flag, group, onlyIf, text, type Setting } from '../../../sdk/index.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

export interface Stamp {
  addsDate: boolean;
  addsTime: boolean;
  mask: string | undefined;
}

/** The tags that ask for the date and time in a file's name. */
export const stampSetting = (
  date: string,
  time: string,
  hasMask = 'SpecifyFormat',
  mask = 'date_time_format',
): Setting<Stamp> =>
  group('', {
    addsDate: flag(date),
    addsTime: flag(time),
    mask: onlyIf(flag(hasMask), text(mask, { holds: 'date mask' })),
  });

export const maskOf = ({ addsDate, addsTime, mask }: Stamp): string =>
  mask || `${addsDate ? '_yyyyMMdd' : ''}${addsTime ? '_HHmmssSSS' : ''}`;

/** A name with a time in it, before its extension or at its end. */
export function stamped(name: string, mask: string, beforeExtension = true, time = platform.now()): string {
  if (!mask) return name;
  const extension = beforeExtension ? extname(name) : '';
  return name.slice(0, name.length - extension.length) + dateFormatter(mask)(time) + extension;
}

/** The stamp that Kettle gives an archive, or a file from one, whose name is taken. */
export const UNIQUE_MASK = 'yyyyddMM_hhmmssSSS';
