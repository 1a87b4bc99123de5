import { zoneNamed } from '../../../values/zone.js';
import { datePattern } from '../../shared/masks.js';
import { Calendar } from '../calendar.js';
import { bytesOfHex, hexOf } from '../codecs.js';
import { raise } from '../objects.js';
import { signedBytes, unsignedBytes } from '../strings.js';
import { defineClass } from '../types.js';

const DATE_TIME = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;

/** Reads XML Schema's date or dateTime. Without an offset, it is in the default zone. */
function parseDateTime(text: string): Calendar {
  const [, date, time = '00:00:00', fraction = '', offset] = DATE_TIME.exec(text.trim()) ?? [];
  const wall = Date.parse(`${date}T${time}${fraction.slice(0, 4)}Z`);
  if (Number.isNaN(wall)) raise('IllegalArgumentException', text);
  const zone = zoneNamed(offset && `GMT${offset.replace('Z', '')}`);
  return new Calendar(zone.toInstant(wall), zone);
}

const printed = ({ time, zone }: Calendar, pattern: string): string =>
  datePattern(pattern, 'en_US', zone.id).format(time);

defineClass(
  'DatatypeConverter',
  'javax.xml.bind.DatatypeConverter',
  {},
  {
    'static String printHexBinary(byte[])': (bytes) => hexOf(bytes).toUpperCase(),
    'static byte[] parseHexBinary(String)': bytesOfHex,
    'static String printBase64Binary(byte[])': (bytes) => unsignedBytes(bytes).toString('base64'),
    'static byte[] parseBase64Binary(String)': (text) => signedBytes(Buffer.from(text, 'base64')),
    'static Calendar parseDateTime|parseDate(String)': parseDateTime,
    'static String printDateTime(Calendar)': (calendar) =>
      printed(calendar, `yyyy-MM-dd'T'HH:mm:ss${calendar.time % 1000 ? '.SSS' : ''}XXX`),
    'static String printDate(Calendar)': (calendar) => printed(calendar, 'yyyy-MM-ddXXX'),
  },
);
