import { createHash, randomBytes } from 'node:crypto';
import { basicCredentials, type Login } from './connection.js';

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

function digestCredentials(challenge: string, { user, password }: Login, method: string, uri: string): string {
  const pairs = [...challenge.matchAll(/(\w+)=(?:"([^"]*)"|([^\s,]+))/g)];
  const given = (name: string): string | undefined => {
    const pair = pairs.find((each) => each[1].toLowerCase() === name);
    return pair?.[2] ?? pair?.[3];
  };
  const realm = given('realm') ?? '';
  const nonce = given('nonce') ?? '';
  const algorithm = given('algorithm') ?? 'MD5';
  const opaque = given('opaque');
  const qop = given('qop');

  const hash = (...parts: string[]): string =>
    createHash(/^SHA-256/i.test(algorithm) ? 'sha256' : 'md5')
      .update(parts.join(':'))
      .digest('hex');
  const cnonce = randomBytes(12).toString('hex');
  const identity = hash(user, realm, password);
  const key = /-sess$/i.test(algorithm) ? hash(identity, nonce, cnonce) : identity;
  const response = hash(key, nonce, ...(qop ? ['00000001', cnonce, 'auth'] : []), hash(method, uri));

  const texts = { username: user, realm, nonce, uri, response, ...(opaque && { opaque }), ...(qop && { cnonce }) };
  const parts = Object.entries(texts).map(([name, value]) => `${name}=${quoted(value)}`);
  return `Digest ${parts.join(', ')}, algorithm=${algorithm}${qop ? ', qop=auth, nc=00000001' : ''}`;
}

/** The answer to a server's Digest or Basic challenge, if it makes one. */
export function answerChallenge(challenges: string, login: Login, method: string, uri: string): string | undefined {
  const digest = /(?:^|,\s*)Digest\s(.*)/i.exec(challenges)?.[1];
  if (digest) return digestCredentials(digest, login, method, uri);
  return /(^|,\s*)Basic\b/i.test(challenges) ? basicCredentials(login) : undefined;
}
