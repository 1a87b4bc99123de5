import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { HttpClient, httpUrl } from './http.js';

/** The body at an http or https URL, as it arrives. */
export async function* download(text: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const url = httpUrl(text);
  const client = new HttpClient({ signal });
  const chunks = new PassThrough();
  client
    .request({ url, method: 'GET', headers: [['Accept', '*/*']] }, ({ status, body }) => {
      if (status >= 300) throw new Error(`${url.host} answered with the status ${status}.`);
      return pipeline(body, chunks);
    })
    .catch((error: unknown) => chunks.destroy(error as Error));
  try {
    yield* chunks as AsyncIterable<Buffer>;
  } finally {
    client.close();
  }
}
