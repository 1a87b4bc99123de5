import { availabilityDifference, HttpClient, requireAvailable } from '../../io/network/http.js';
import { defineEntry, expanded, integer, readsFile, readsUrl, required } from '../../sdk/index.js';

export default defineEntry({
  type: 'WEBSERVICE_AVAILABLE',
  name: 'Check webservice availability',
  role: 'support',
  summary: 'Succeeds if a URL answers a GET with a status below 400.',
  differences: [availabilityDifference],
  settings: {
    url: required(expanded('url', { label: 'URL' })),
    connectTimeout: integer('connectTimeOut', { label: 'Connect timeout (ms)', default: 0 }),
    readTimeout: integer('readTimeOut', { label: 'Read timeout (ms)', default: 0 }),
  },
  effects: ({ url }) => [/^file:/i.test(url) ? readsFile(url) : readsUrl(url)],
  async run({ settings: { url, ...timeouts }, signal }) {
    const client = new HttpClient({ ...timeouts, signal });
    await requireAvailable(client, url).finally(() => client.close());
    return true;
  },
});
