// A server that checks and answers webhook requests as the documents of each chat service say that it does.
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach } from 'vitest';

export const KEY = '693a91f6-7bc4-97a0-0ec2';
export const SECRET = 'SEC0a1b2c3d4e5f+/密';
const HOUR = 3_600_000;

/** Each gives the status and body of the answer, and what the chat then shows. */
const services = {
  wecom({ key, body }) {
    if (key !== KEY) return { answer: { errcode: 93000, errmsg: 'invalid webhook url' } };
    if (body.msgtype !== 'text') return { answer: { errcode: 40008, errmsg: 'invalid message type' } };
    if (Buffer.byteLength(body.text.content) > 2048) return { answer: { errcode: 40058, errmsg: 'exceed max length' } };
    return { answer: { errcode: 0, errmsg: 'ok' }, shown: body.text.content };
  },
  dingtalk({ key, query, body, size }) {
    const timestamp = query.get('timestamp');
    const sign = createHmac('sha256', SECRET).update(`${timestamp}\n${SECRET}`).digest('base64');
    if (key !== KEY) return { answer: { errcode: 300005, errmsg: 'token is not exist' } };
    if (query.get('sign') !== sign || Math.abs(Date.now() - timestamp) > HOUR)
      return { answer: { errcode: 310000, errmsg: 'sign not match' } };
    if (size > 20_000) return { answer: { errcode: 460101, errmsg: 'message too long, exceed 20000 bytes' } };
    return { answer: { errcode: 0, errmsg: 'ok' }, shown: body.text.content };
  },
  feishu({ key, body, size }) {
    const sign = createHmac('sha256', `${body.timestamp}\n${SECRET}`).digest('base64');
    if (key !== KEY) return { answer: { code: 19001, msg: 'incoming webhook access token invalid' } };
    if (size > 20_000 || body.msg_type !== 'post') return { status: 400, answer: { code: 9499, msg: 'Bad Request' } };
    if (body.sign !== sign || Math.abs(Date.now() - body.timestamp * 1000) > HOUR)
      return { answer: { code: 19021, msg: 'sign match fail' } };
    const { title, content } = body.content.post.zh_cn;
    const shown = [title, ...content.flat().map(({ tag, text, href }) => (tag === 'a' ? href : text))];
    return { answer: { code: 0, msg: 'success', data: {} }, shown: shown.join('\n') };
  },
  slack({ key, body }) {
    if (key !== KEY) return { status: 404, answer: 'no_service' };
    const isValid = ({ type, text }) => text.text && text.text.length <= (type === 'header' ? 150 : 3000);
    if (!body.blocks.every(isValid)) return { status: 400, answer: 'invalid_blocks' };
    // Markup may be nothing but the link.
    const shown = body.blocks.map(({ text }) =>
      text.type === 'plain_text' ? text.text : /^<([^|<>]+)\|[\w ]+>$/.exec(text.text)[1],
    );
    return { answer: 'ok', shown: shown.join('\n') };
  },
  teams({ key, body, size }) {
    const failed = (status) =>
      `Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error ${status}`;
    if (key !== KEY) return { answer: failed(403) };
    if (size > 28_000) return { answer: failed(413) };
    const [{ contentType, content }] = body.attachments;
    if (body.type !== 'message' || contentType !== 'application/vnd.microsoft.card.adaptive')
      return { status: 400, answer: 'Summary or Text is required.' };
    const runs = content.body.flatMap(({ inlines }) => inlines).filter(({ type }) => type === 'TextRun');
    return {
      answer: '1',
      shown: [...runs.map(({ text }) => text), ...content.actions.map(({ url }) => url)].join('\n'),
    };
  },
  json: ({ body }) => ({ answer: '', shown: body }),
};

/** `shown` has the messages of each service. `answers` are given first, in place of the services' own. */
export function useChatServer() {
  const chat = {
    shown: {},
    answers: [],
    requests: 0,
    url: (service, key = KEY) => `http://127.0.0.1:${server.address().port}/${service}?key=${key}`,
  };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://127.0.0.1');
    const service = pathname.slice(1);
    const bytes = await buffer(request);
    const given = { key: query.get('key'), query, body: JSON.parse(bytes), size: bytes.length };
    const { status = 200, headers = {}, answer, shown } = chat.answers.shift() ?? services[service](given);
    chat.requests++;
    if (shown) (chat.shown[service] ??= []).push(shown);
    response.writeHead(status, headers).end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  beforeEach(() => void Object.assign(chat, { shown: {}, answers: [], requests: 0 }));
  afterAll(() => void server.close().closeAllConnections());
  return chat;
}
