import { platform } from '../values/platform.js';
import { escapeRegExp } from '../values/text.js';

const PREFIX = 'Encrypted ';

const seed = (): bigint =>
  BigInt(platform.property('KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED') || '933910847463829827159347601486730416058');

/** Undoes Kettle's obfuscation of a password. Text without the `Encrypted ` prefix is the password itself. */
export function decryptPassword(stored: string): string {
  if (!stored.startsWith(PREFIX)) return stored;
  const match = /^(-?)([\da-f]+)$/i.exec(stored.slice(PREFIX.length).trim());
  if (!match) return '';
  const number = (BigInt(`0x${match[2]}`) * (match[1] ? -1n : 1n)) ^ seed();
  const bytes: number[] = [];
  for (let rest = number; rest !== 0n && rest !== -1n; rest >>= 8n) bytes.unshift(Number(rest & 0xffn));
  return Buffer.from(bytes).toString();
}

export function encryptPassword(password: string): string {
  const bytes = Buffer.from(password);
  if (!bytes.length) return PREFIX;
  return PREFIX + (BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`)) ^ seed()).toString(16);
}

const secrets = new Set<string>();
let secretPattern: RegExp | undefined;

/** Has `maskSecrets` hide a text from now on, and returns it. */
export function keepSecret(secret: string): string {
  if (!secret.trim() || secrets.has(secret)) return secret;
  secrets.add(secret);
  // A short one is hidden only as a whole word, or it would blot out parts of every line.
  const patterns = [...secrets]
    .sort((a, b) => b.length - a.length)
    .map((each) => ({ short: each.length < 8, escaped: escapeRegExp(each) }))
    .map(({ short, escaped }) => (short ? `(?<![\\w./-])${escaped}(?![\\w/-]|\\.\\w)` : escaped));
  secretPattern = new RegExp(patterns.join('|'), 'g');
  return secret;
}

export const isSecretName = (name: string): boolean =>
  /pass(w(or)?d|phrase)?$|password|pwd|secret|token|api_?key/i.test(name);

/** Hides the known secrets, and any password in a URL. */
export function maskSecrets(text: string): string {
  const masked = secretPattern ? text.replace(secretPattern, '***') : text;
  if (!/:\/\/|password=/i.test(text)) return masked;
  // The word "password" may itself be a secret, and masked by now.
  return masked
    .replace(/(:\/\/[^\s/:@]*:)[^\s/]+@/g, '$1***@')
    .replace(/([?&;](?:password|\*{3})=)[^\s&;]+/gi, '$1***');
}
