import { platform } from '../values/platform.js';
import { escapeRegExp } from '../values/text.js';
import { publicNamesWith, isUsedAsName } from './public-names.js';

const PREFIX = 'Encrypted ';
const LONG_SECRET = 8;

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

/** The forms that a secret may have in a message: as it is, in a URL, in JSON, and line by line. */
function formsOf(secret: string): string[] {
  if (!secret.trim()) return [];
  const wellFormed = Buffer.from(secret).toString();
  const lines = secret.split(/\r?\n/).filter((line) => line.trim().length >= LONG_SECRET);
  return [secret, encodeURI(wellFormed), encodeURIComponent(wellFormed), JSON.stringify(secret).slice(1, -1), ...lines];
}

const secrets = new Set<string>();
/**
 * A secret is "sealed" while nothing can have put it into a message. If a sealed secret is also a common word or a name,
 * a message contains that word for another reason, and masking it there would tell the reader what the secret is.
 */
const sealed = new Set<string>();
let isSealing = false;
let areAllExposed = false;

/** Registers a secret, so that `maskSecrets` hides it from now on, and returns it. */
export function keepSecret(secret: string): string {
  if (secrets.has(secret)) return secret;
  for (const form of formsOf(secret)) {
    if (isSealing && !areAllExposed && !secrets.has(form)) sealed.add(form);
    secrets.add(form);
  }
  return secret;
}

/** Starts again as a new process would, with no secret known. */
export function forgetSecrets(): void {
  secrets.clear();
  sealed.clear();
  areAllExposed = false;
}

/** Does work that puts no secret into a message, such as reading a connection. The secrets that it registers are sealed. */
export function sealing<T>(work: () => T): T {
  const wasSealing = isSealing;
  isSealing = true;
  try {
    return work();
  } finally {
    isSealing = wasSealing;
  }
}

/** Notes that a variable's value has been put into a text, which a message may then quote. */
export function exposeVariable(name: string, value: string): void {
  if (!sealed.size || isSealing) return;
  const candidates = [value, decryptPassword(value)].filter((each) => sealed.has(each));
  if (candidates.length && isSecretName(name)) for (const form of candidates.flatMap(formsOf)) sealed.delete(form);
}

/** Unseals all secrets. Call it before users' code, a program or another server runs, since those can print any secret. */
export function exposeSecrets(): void {
  areAllExposed = true;
  sealed.clear();
}

/** Words that contain "pass" and have nothing to do with passwords. */
const ORDINARY_WORD =
  /\b(by|(en)?com|sur|tres|over|under)pass\w*|\bpass(able|ages?|ed|engers?|es|ing|ion|ive|ports?| ?through| ?thru)\b/g;
const SECRET_WORD = /pass|pwd|\b(pw|pswd?)\b|secret|token|credential|(api|access|private|auth|encryption|signing) ?key/;

export function isSecretName(name: string): boolean {
  // Every run tests every name in the environment, so most are ruled out by this quick test.
  if (!/pass|ps?w|secret|token|credential|key/i.test(name)) return false;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, ' ').toLowerCase();
  return SECRET_WORD.test(words.replace(ORDINARY_WORD, '')) || /passw/i.test(name);
}

type Named = Iterable<readonly [name: string, value: string | undefined]>;

/** Under a name such as USE_PASSWORD or MAX_TOKENS, these values are settings, and masking them would make the log unreadable. */
const SWITCH = /^(\d{0,2}|[yn]|yes|no|true|false)$/i;

/** The values whose names say that they are secrets. */
export function secretsIn(named: Named): string[] {
  return [...named].flatMap(([name, value = '']) =>
    isSecretName(name) && !SWITCH.test(value) ? [value, decryptPassword(value)] : [],
  );
}

export function keepSecretsIn(named: Named): void {
  for (const secret of secretsIn(named)) {
    keepSecret(secret);
    if (!isSealing) for (const form of formsOf(secret)) sealed.delete(form);
  }
}

/** PWD and OLDPWD are left out: they are folders, not passwords. */
export const keepSecretsOfEnvironment = (): void =>
  keepSecretsIn(Object.entries(process.env).filter(([name]) => !/^(OLD)?PWD$/.test(name)));

/** Patterns for secrets that were never registered. The first group is the text before the secret. */
const secretPatterns = [
  /(:\/\/[^\s/:@]*:)(?:[^\s/]+(?=@)|(?!\d*\/|\$\{)[^\s"]{1,200}(?=@))/g,
  /([?&;][\w.-]{0,30}(?:pass(?:w(?:or)?d|code|key|phrase)?|pwd|secret|token|api[_-]?key|signature)=|[?&]sign?=)(?:\{[^}]*}|[^\s&;"]+)/gi,
  // The keys in the webhooks of Slack, Teams, Feishu and WeCom.
  /(hooks\.slack\.com\/\w+\/|\/webhookb2\/|\/bot\/v2\/hook\/|\/webhook\/send\?key=)[\w@/-]+/g,
  /(oracle:\w+:[^\s/@]+\/)[^\s@]+(?=@)/gi,
  /(Authorization: *(?:Basic|Bearer) +)[^\s"']+/gi,
  /(Encrypted )[\da-f]{24,}/g,
];

/** The start and end of whatever is in the place of a secret in a URL or a header. */
export function secretPlacesIn(text: string): number[][] {
  if (!/[@?&;]|hook|Authorization|Encrypted /i.test(text)) return [];
  const matches = secretPatterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.map(({ index, 0: whole, 1: before }) => [index + before.length, index + whole.length]);
}

/** Replaces some spans of a text. Those that overlap are replaced as one. */
export function replaceSpans(text: string, spans: number[][], replace: (span: string) => string): string {
  const merged: number[][] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  let replaced = '';
  let at = 0;
  for (const [start, end] of merged) {
    replaced += text.slice(at, start) + replace(text.slice(start, end));
    at = end;
  }
  return replaced + text.slice(at);
}

/** Whether a message may well have this text by chance. */
const mayOccurByChance = (secret: string): boolean =>
  secret.length < LONG_SECRET || /^\p{L}\p{Ll}{0,11}$/u.test(secret) || publicNamesWith(secret).length > 0;

/** A URL's scheme, or a word such as "password" that says what follows it. */
const isUsedAsLabel = (word: string, after: string): boolean =>
  after.startsWith('://') || (/^(password|secret|token)$/i.test(word) && /^(=|: | authentication)/.test(after));

/** The start and end of each occurrence of a secret in a text. */
function spansOf(secret: string, text: string): number[][] {
  // A short secret is masked only as a whole word. Otherwise parts of every line would be masked.
  const pattern =
    secret.length < LONG_SECRET ? `(?<![\\w./-])${escapeRegExp(secret)}(?![\\w/-]|\\.\\w)` : escapeRegExp(secret);
  const names = publicNamesWith(secret);
  return [...text.matchAll(new RegExp(pattern, 'g'))]
    .map(({ index }) => [index, index + secret.length])
    .filter(([start]) => !isUsedAsName(text, start, secret, names))
    .filter(([, end]) => !isUsedAsLabel(secret, text.slice(end, end + 20)));
}

/** Hides the known secrets, `others`, and whatever is in the place of a secret in a URL or a header. */
export function maskSecrets(text: string, others: readonly string[] = []): string {
  const found = others.flatMap(formsOf).filter((secret) => text.includes(secret));
  for (const secret of secrets)
    if (text.includes(secret) && !(sealed.has(secret) && mayOccurByChance(secret))) found.push(secret);
  // Both kinds are searched for in the original text, since masking one could hide the other from the search.
  const spans = [...found.flatMap((secret) => spansOf(secret, text)), ...secretPlacesIn(text)];
  return replaceSpans(text, spans, () => '***');
}

/** A variable such as DB_USER, whose value is a name even if a password equals it. */
const HOLDS_NAME = /(user|login|name|db|database|schema|table|host|server|connection)$/i;

/** A parameter's or variable's value as it may be shown. */
export function shownValue(name: string, value: string, others?: readonly string[]): string {
  if (value && isSecretName(name)) return '***';
  return HOLDS_NAME.test(name) && /^[\w.-]+$/.test(value) ? value : maskSecrets(value, others);
}
