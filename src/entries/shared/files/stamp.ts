// The date and time that entries can put in a file's name.
import { extname } from 'node:path';
import { flag, group, onlyIf, text, type Setting } from '../../../sdk/index.js';
import { dateFormatter } from '../../../values/date-format.js';
import { platform } from '../../../values/platform.js';

export interface Stamp {
  addsDate: boolean;
  addsTime: boolean;
  mask: string | undefined;
}

const maskSetting = onlyIf(
  flag('SpecifyFormat', {
    label: 'Specify Date time format',
    about: 'Puts the time in the name with this format, whatever the date and time options say.',
  }),
  text('date_time_format', { label: 'Date time format', holds: 'date mask' }),
);

/** The stamp settings of the entries that move and copy files. */
export const moveStampSetting: Setting<Stamp> = group('', {
  addsDate: flag('add_date', { label: 'Add date to filename' }),
  addsTime: flag('add_time', { label: 'Add time to filename' }),
  mask: maskSetting,
});

/** The stamp settings of the entries that zip, unzip and download files. */
export const stampSetting: Setting<Stamp> = group('', {
  addsDate: flag('adddate', { label: 'Include date in filename' }),
  addsTime: flag('addtime', { label: 'Include time in filename' }),
  mask: maskSetting,
});

export const beforeExtensionSetting = flag('AddDateBeforeExtension', { label: 'Add date before extension' });

/** The date mask for a stamp. It is empty if the name gets none. */
export function maskOf({ addsDate, addsTime, mask }: Stamp): string {
  return mask || `${addsDate ? '_yyyyMMdd' : ''}${addsTime ? '_HHmmssSSS' : ''}`;
}

/** Puts a time in a name, before its extension or at its end. */
export function stamped(name: string, mask: string, beforeExtension = true, time = platform.now()): string {
  if (!mask) return name;
  const extension = beforeExtension ? extname(name) : '';
  return name.slice(0, name.length - extension.length) + dateFormatter(mask)(time) + extension;
}

/** The stamp that Kettle gives to an archive, or to a file from one, when its name is taken. */
export const UNIQUE_MASK = 'yyyyddMM_hhmmssSSS';
