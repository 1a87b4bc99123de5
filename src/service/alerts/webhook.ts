import { setTimeout as sleep } from 'node:timers/promises';
import type { Webhook } from '../../project/alert-targets.js';
import { printable } from '../../tools/reports/table.js';
import { messageOf } from '../../values/errors.js';
import { SECOND } from '../../values/zone.js';
import { textOf, type Alert } from './alert.js';
import { chatBody } from './chat-body.js';
import { chats, type Post } from './chats.js';

/** The seconds to wait before each further attempt, if a service is busy and does not say for how long. */
const PAUSES = [1, 4];
const MAX_PAUSE = 15;
const MAX_ANSWER_BYTES = 4096;

/** Posts an alert in the webhook's format. Throws unless the answer says that it was taken. */
export async function postAlert({ format, url, secret }: Webhook, alert: Alert, signal: AbortSignal): Promise<void> {
  const chat = format === 'json' ? undefined : chats[format];
  const body = chat ? chatBody(chat, alert) : { text: textOf(alert), ...alert.record, url: alert.link?.url };
  const unsigned = { url: new URL(url), body };
  for (let attempt = 0; ; attempt++) {
    const response = await send(secret && chat?.sign ? chat.sign(unsigned, secret, Date.now()) : unsigned, signal);
    if (response.ok && !chat) return response.body?.cancel();
    const answer = await startOfAnswer(response);
    if (response.ok && chat?.isAccepted(answer)) return;
    const isThrottled = response.status === 429 || chat?.isThrottled?.(answer);
    const pause = Number(response.headers.get('retry-after')) || PAUSES[attempt];
    if (!isThrottled || attempt === PAUSES.length || pause > MAX_PAUSE)
      throw new Error(`The answer was ${response.status}${answer ? `: ${printable(answer)}` : '.'}`);
    await sleep(pause * SECOND);
  }
}

function send({ url, body }: Post, signal: AbortSignal): Promise<Response> {
  return fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    redirect: 'error',
    signal,
  }).catch((error: Error) => {
    // The error's own message may quote the URL.
    throw new Error(error.cause ? messageOf(error.cause) : error.name);
  });
}

async function startOfAnswer({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_ANSWER_BYTES) break;
  }
  return bytes.toString('utf8', 0, MAX_ANSWER_BYTES).trim();
}
