// The webhooks of the chat services. Each gets the plainest kind of message that it has, so that no text is markup.
import { createHmac } from 'node:crypto';
import type { WebhookFormat } from '../../project/alert-targets.js';
import { attempt } from '../../values/errors.js';
import type { Link } from './alert.js';

export interface ChatMessage {
  title: string;
  text: string;
  link?: Link;
}

export interface Post {
  url: URL;
  body: object;
}

export interface Chat<Body extends object = object> {
  body(message: ChatMessage): Body;
  /** Whether the service takes a body of this size. */
  fits(body: Body): boolean;
  sign?(post: Post, secret: string, now: number): Post;
  /** Reads an answer that came with a status of success. */
  isAccepted(answer: string): boolean;
  /** Whether the answer asks for a pause of some seconds. */
  isThrottled?(answer: string): boolean;
}

/** The limit of DingTalk and Feishu, less room for Feishu's signature. */
const MAX_BODY_BYTES = 20_000 - 100;
/** Teams takes "about 28 KB" of the message that it makes of the request. */
const MAX_TEAMS_BYTES = 26_000;

const bytesOf = (body: object, encoding?: BufferEncoding): number => Buffer.byteLength(JSON.stringify(body), encoding);
const hmac = (key: string, text: string): string => createHmac('sha256', key).update(text).digest('base64');
const valueIn = (answer: string, key: string): unknown =>
  attempt(() => (JSON.parse(answer) as Record<string, unknown>)[key]);

type TextBody = { msgtype: 'text'; text: { content: string } };

function textBody({ title, text, link }: ChatMessage): TextBody {
  return { msgtype: 'text', text: { content: [title, text, ...(link ? [link.url] : [])].join('\n') } };
}

const wecom: Chat<TextBody> = {
  body: textBody,
  fits: ({ text }) => Buffer.byteLength(text.content) <= 2048,
  isAccepted: (answer) => valueIn(answer, 'errcode') === 0,
};

const dingtalk: Chat = {
  body: textBody,
  fits: (body) => bytesOf(body) <= MAX_BODY_BYTES,
  sign(post, secret, now) {
    const url = new URL(post.url);
    url.searchParams.set('timestamp', String(now));
    url.searchParams.set('sign', hmac(secret, `${now}\n${secret}`));
    return { ...post, url };
  },
  isAccepted: (answer) => String(valueIn(answer, 'errcode')) === '0',
};

const feishu: Chat = {
  body({ title, text, link }) {
    const content = [[{ tag: 'text', text }], ...(link ? [[{ tag: 'a', text: link.label, href: link.url }]] : [])];
    return { msg_type: 'post', content: { post: { zh_cn: { title, content } } } };
  },
  fits: (body) => bytesOf(body) <= MAX_BODY_BYTES,
  sign({ url, body }, secret, now) {
    // Unlike DingTalk, Feishu counts seconds, and signs an empty text with the time and the secret as the key.
    const timestamp = String(Math.floor(now / 1000));
    return { url, body: { timestamp, sign: hmac(`${timestamp}\n${secret}`, ''), ...body } };
  },
  isAccepted: (answer) => (valueIn(answer, 'code') ?? valueIn(answer, 'StatusCode')) === 0,
  isThrottled: (answer) => valueIn(answer, 'code') === 11232,
};

const slackEscaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const slack: Chat<{ blocks: { text: { text: string } }[] }> = {
  body({ title, text, link }) {
    const links = link ? [`<${slackEscaped(link.url)}|${link.label}>`] : [];
    return {
      // This is what a phone's notification shows.
      text: slackEscaped(title),
      mrkdwn: false,
      unfurl_links: false,
      blocks: [
        { type: 'header', text: { type: 'plain_text', text: title, emoji: false } },
        { type: 'section', text: { type: 'plain_text', text, emoji: false } },
        ...links.map((markup) => ({ type: 'section', text: { type: 'mrkdwn', text: markup } })),
      ],
    };
  },
  fits: ({ blocks }) => blocks.every(({ text }) => text.text.length <= 3000),
  isAccepted: (answer) => answer === 'ok',
};

/** A TextBlock would read its text as Markdown. A TextRun does not. */
const textRun = (text: string, weight = 'Default'): object => ({
  type: 'RichTextBlock',
  inlines: [{ type: 'TextRun', text, weight }],
});

const teams: Chat = {
  body({ title, text, link }) {
    const content = {
      $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
      type: 'AdaptiveCard',
      version: '1.2',
      body: [textRun(title, 'Bolder'), ...(text.match(/.+/g) ?? []).map((line) => textRun(line))],
      actions: link ? [{ type: 'Action.OpenUrl', title: link.label, url: link.url }] : [],
    };
    const attachments = [{ contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content }];
    return { type: 'message', attachments };
  },
  fits: (body) => Math.max(bytesOf(body), bytesOf(body, 'utf16le')) <= MAX_TEAMS_BYTES,
  // A workflow answers with nothing. A connector answers with "1", or else with an error, still with status 200.
  isAccepted: (answer) => answer === '' || answer === '1',
  isThrottled: (answer) => answer.includes('returned HTTP error 429'),
};

export const chats: Record<Exclude<WebhookFormat, 'json'>, Chat> = { wecom, dingtalk, feishu, slack, teams };
