import { defineEntry, expanded, integer, required } from '../../sdk/index.js';
import { availabilityDifference, HttpClient, requireAvailable } from '../../io/network/http.js';

export default defineEntry({
  type: 'WEBSERVICE_AVAILABLE',
  role: 'support',
  summary: 'Succeeds if a URL answers a GET with a status below 400.',
  differences: [availabilityDifference],
  settings: {
    url: required(expanded('url')),
    connectTimeout: integer('connectTimeOut', { default: 0, about: 'In milliseconds, as the read time-out is.' }),
    readTimeout: integer('readTimeOut', { default: 0 }),
  },
  reaches: () => ['network'],
  async run({ settings: { url, ...timeouts }, signal }) {
    const client = new HttpClient({ ...timeouts, signal });
    await requireAvailable(client, url).finally(() => client.close());
    return true;
  },
});
