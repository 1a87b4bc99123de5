// The values of the key `notify`.
import { z } from 'zod';
import { keepSecret } from './secrets.js';

const formats = ['json', 'wecom', 'dingtalk', 'feishu', 'slack', 'teams'] as const;
export type WebhookFormat = (typeof formats)[number];

export interface Webhook {
  format: WebhookFormat;
  url: string;
  /** The key with which requests are signed. */
  secret?: string;
}

export type AlertTarget = Webhook | { format: 'mail'; to: string };

/** The hosts and paths that take one format only. A Teams workflow has the URL of any other flow, so it is not here. */
const knownPlaces: [WebhookFormat, RegExp][] = [
  ['wecom', /^qyapi\.weixin\.qq\.com\//],
  ['dingtalk', /^oapi\.dingtalk\.(com|io)\//],
  ['feishu', /^open\.(feishu\.cn|larksuite\.com)\/open-apis\/bot\/v2\//],
  ['slack', /^hooks\.slack(-gov)?\.com\/services\//],
  ['teams', /^[^/]+\.webhook\.office\.com\//],
];

const WEBHOOK = new RegExp(`^(?:(${formats.join('|')}):)?(https?://.+)$`, 's');

function targetOf(written: string, secret?: string): AlertTarget | undefined {
  if (/^mailto:.+@./.test(written)) return { format: 'mail', to: written.slice('mailto:'.length) };
  const [, named, text = ''] = WEBHOOK.exec(written) ?? [];
  const url = URL.parse(text);
  if (!url) return undefined;
  const known = knownPlaces.find(([, place]) => place.test(url.host + url.pathname))?.[0];
  return { format: (named as WebhookFormat | undefined) ?? known ?? 'json', url: text.trim(), secret };
}

/** A part of a URL that is long and has a digit is taken to be the webhook's key. */
const KEY = /(?=[\w%~-]*\d)[\w%~-]{16,}/g;

/** Whoever knows a webhook's URL can post to its chat, so the URL and its keys are secrets. */
export function secretsOf(target: AlertTarget): string[] {
  if (target.format === 'mail') return [];
  const { pathname, search } = new URL(target.url);
  const rest = pathname + search;
  return [...(rest === '/' ? [] : [target.url]), ...(rest.match(KEY) ?? []), ...(target.secret ? [target.secret] : [])];
}

export const alertTarget = z
  .preprocess(
    (given) => (typeof given === 'string' ? { to: given } : given),
    z.strictObject({ to: z.string(), secret: z.string().trim().min(1, 'The secret is empty').optional() }),
  )
  .transform(({ to, secret }, context) => {
    const target = targetOf(to, secret);
    if (!target) {
      context.addIssue(`Write mailto:ADDRESS or an http(s) URL, which may follow one of ${formats.join(':, ')}:`);
      return z.NEVER;
    }
    if (secret && target.format !== 'dingtalk' && target.format !== 'feishu')
      context.addIssue('Only the formats dingtalk and feishu take a secret');
    secretsOf(target).forEach(keepSecret);
    return target;
  });
