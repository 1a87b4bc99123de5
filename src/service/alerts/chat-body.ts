import type { Alert } from './alert.js';
import type { Chat } from './chats.js';

/** The most that a header of Slack takes. */
const MAX_TITLE = 150;
/** No chat takes more characters than this. */
const MAX_MESSAGE = 30_000;

/**
 * A message may quote a row or a server, and even in plain text the chats act on `<@user>`, `<at>`, `<!channel>`,
 * `{{DATE()}}` and URLs. These replacements can be seen, so that what is copied from a chat hides no character.
 */
const inert = (text: string): string =>
  text
    .replace(/<(?=[@!#/a-z])/gi, '＜')
    .replace(/\{(?=\{)/g, '{ ')
    .replaceAll('://', '[:]//')
    .replace(/\b(www)\./gi, '$1[.]');

/** The text, or its start and an ellipsis, in at most `length` UTF-16 units. */
const shortened = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** The body of an alert for a chat. If it is too large, the message is cut, and the title, origin and link are kept. */
export function chatBody(chat: Chat, { subject, message, origin, link }: Alert): object {
  const title = shortened(inert(subject), MAX_TITLE);
  const text = inert(message);
  const bodyWith = (length: number): object =>
    chat.body({ title, text: `${shortened(text, length)}\n${inert(origin)}`, link });
  let fitting = 1;
  let tooLong = MAX_MESSAGE;
  while (tooLong - fitting > 1) {
    const length = Math.floor((fitting + tooLong) / 2);
    if (chat.fits(bodyWith(length))) fitting = length;
    else tooLong = length;
  }
  return bodyWith(fitting);
}
