import { STATUS_CODES } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { HttpClient, onlyReads, resourceAt, type HttpOptions } from '../../../io/network/http.js';
import type { HttpAnswer, HttpCall } from '../../../languages/host/services.js';
import type { Run } from '../../../sdk/index.js';
import { platform } from '../../../values/platform.js';

/** The proxy that Java's system properties name. */
function proxyFor({ protocol }: URL): HttpOptions['proxy'] {
  const scheme = protocol.slice(0, -1);
  const host = platform.property(`${scheme}.proxyHost`);
  if (!host) return undefined;
  const port = Number(platform.property(`${scheme}.proxyPort`)) || (scheme === 'https' ? 443 : 80);
  const direct = (platform.property('http.nonProxyHosts') || 'localhost|127.*').split('|');
  const isBypassed = (name: string): boolean =>
    direct.some((each) => {
      if (each.startsWith('*')) return name.endsWith(each.slice(1));
      return each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : name === each;
    });
  return { host, port, isBypassed };
}

/** Sends a request for users' code. In a preview, one that may change something is not sent, and gets an empty answer. */
export async function sendRequest(call: HttpCall, { signal, isDry }: Run): Promise<HttpAnswer> {
  const { method, headers, connectTimeout, readTimeout } = call;
  if (isDry && !onlyReads(method)) return { status: 200, reason: 'OK', headers: [], body: new Uint8Array() };
  const resource = resourceAt(call.url);
  const client = new HttpClient({ signal, connectTimeout, readTimeout, proxy: proxyFor(resource.url) });
  try {
    const request = { ...resource, method, headers, body: call.body && Buffer.from(call.body) };
    return await client.request(request, async ({ status, headers, body }) => ({
      status,
      reason: STATUS_CODES[status] ?? '',
      // The body has been decompressed, which the code must not do again.
      headers: headers.filter(([name]) => !/^content-encoding$/i.test(name)),
      body: await buffer(body),
    }));
  } finally {
    client.close();
  }
}
