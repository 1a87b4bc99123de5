import { EOL } from 'node:os';
import { sep } from 'node:path';
import { hostname } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { decryptPassword, encryptPassword } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import { escapeHtml, escapeSql, escapeXml } from '../../values/escape.js';
import { platform } from '../../values/platform.js';
import { fitted, trim } from '../../values/text.js';
import { digitsOnly, initCap, withoutDigits } from '../../values/words.js';
import { onText, replaced } from '../jdk/commons-lang.js';
import { parseDouble, parseInteger } from '../jdk/numbers.js';
import { constants, defineClass } from '../jdk/types.js';

const PREFIX = 'Encrypted ';

defineClass(
  'Encr',
  'org.pentaho.di.core.encryption.Encr',
  {},
  {
    'static String encryptPassword(String?)': (password) =>
      password ? encryptPassword(password).replace(PREFIX, '') : '',
    'static String decryptPassword(String?)': (stored) =>
      stored ? decryptPassword(PREFIX + stored.replace(PREFIX, '')) : '',
    'static String encryptPasswordIfNotUsingVariables(String?)'(password) {
      if (!password) return PREFIX;
      return referencesIn(password).length ? password : encryptPassword(password);
    },
    'static String decryptPasswordOptionallyEncrypted(String?)': onText(decryptPassword),
    ...constants('String', { PASSWORD_ENCRYPTED_PREFIX: PREFIX }),
  },
);

export function orElse<T>(work: () => T, fallback: T): T {
  try {
    return work();
  } catch {
    return fallback;
  }
}

function percentageFree(): number {
  const { heap_size_limit: limit, used_heap_size: used } = getHeapStatistics();
  return Math.round((100 * (limit - used)) / limit);
}

export const replacedOrNull = (text: string, part: string | null, other: string | null): string | null =>
  part === null || other === null ? null : replaced(text, part, other);

export const withoutLineBreaks = (text: string): string => text.replace(/[\r\n]/g, '');

defineClass(
  'Const',
  'org.pentaho.di.core.Const',
  {},
  {
    'static boolean isEmpty(CharSequence?)': (text) => !String(text ?? ''),
    'static boolean isWindows()': () => process.platform === 'win32',
    'static String NVL(String?,String?)': (text, fallback) => text || fallback,
    'static String nullToEmpty(String?)': (text) => text ?? '',
    'static int toInt(String?,int)': (text, fallback) => orElse(() => parseInteger(text, 32) as number, fallback),
    'static long toLong(String?,long)': (text, fallback) => orElse(() => parseInteger(text, 64), fallback),
    'static double toDouble(String?,double)': (text, fallback) => orElse(() => parseDouble(text ?? ''), fallback),
    'static String trim(String?)': onText((text) => trim(text, 'both')),
    'static String ltrim(String?)': onText((text) => trim(text, 'left')),
    'static String rtrim(String?)': onText((text) => trim(text, 'right')),
    'static String rightPad(String?,int)': (text, length) => fitted(text ?? '', length),
    'static String replace(String?,String?,String?)': onText(replacedOrNull),
    'static String initCap(String?)': onText(initCap),
    'static String getDigitsOnly(String?)': onText(digitsOnly),
    'static String removeDigits(String?)': onText(withoutDigits),
    'static String removeCRLF(String?)': (text) => withoutLineBreaks(text ?? ''),
    'static String escapeXml|escapeXML(String?)': onText(escapeXml),
    'static String escapeHtml(String?)': onText(escapeHtml),
    'static String escapeSQL(String?)': onText(escapeSql),
    'static String getHostname|getHostnameReal()': hostname,
    'static byte[] createByteArray(int)': (size) => new Int8Array(size),
    'static int getPercentageFreeMemory()': percentageFree,
    ...constants('String', { CR: EOL, FILE_SEPARATOR: sep, EMPTY_STRING: '' }),
  },
);

defineClass(
  'Utils',
  'org.pentaho.di.core.util.Utils',
  {},
  {
    'static boolean isEmpty(CharSequence?)': (text) => !String(text ?? ''),
    'static boolean isEmpty(Object[]?)': (items) => !items?.length,
  },
);

defineClass(
  'StringUtil',
  'org.pentaho.di.core.util.StringUtil',
  {},
  {
    'static boolean isEmpty(String?)': (text) => !text,
    'static String initCap(String?)': onText(initCap),
    'static String generateRandomString(int,String?,String?,boolean)'(length, prefix, suffix, isUpperCase) {
      const letters = Array.from({ length }, () => String.fromCharCode(97 + Math.floor(platform.random() * 26)));
      const text = `${prefix ?? ''}${letters.join('')}${suffix ?? ''}`;
      return isUpperCase ? text.toUpperCase() : text;
    },
  },
);
