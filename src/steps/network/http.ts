import { defineStep } from '../../engine/define-step.js';
import { expanded, fieldName, list, text } from '../../engine/settings.js';
import type { HttpClient } from '../../network/http.js';
import { charsetNamed } from '../../values/charset.js';
import {
  addQuery,
  callDifferences,
  caller,
  callLayout,
  callSettings,
  pairsReader,
  queryReader,
  startClient,
  timeoutSettings,
  urlReader,
  verifyCall,
} from './shared/http-call.js';

const schema = {
  ...callSettings,
  ...timeoutSettings,
  encoding: expanded('encoding', { about: 'For a response that names none.' }),
  parameters: list('lookup/arg', { field: fieldName('name'), name: text('parameter') }),
  headers: list('lookup/header', { field: fieldName('name'), name: expanded('parameter') }),
};

export default defineStep<typeof schema, HttpClient>({
  type: 'HTTP',
  summary: 'Makes a GET request for each row, and adds the response.',
  differences: [...callDifferences, 'The connection time-out holds. Kettle uses the socket time-out for both.'],
  settings: schema,
  reaches: () => ['network'],
  errorCode: 'HTTP001',
  keepsLazy: true,
  verify: verifyCall,
  start: startClient,
  layout: callLayout,
  create({ settings, input, started }) {
    const urlOf = urlReader(settings, input);
    const queryOf = queryReader(input, settings.parameters, charsetNamed('UTF-8'));
    const headersOf = pairsReader(input, settings.headers);
    const call = caller(started, settings, { encoding: settings.encoding, failsOn401: true });
    return {
      slowRow(row) {
        const url = addQuery(urlOf(row), queryOf(row));
        return call(row, { url, method: 'GET', headers: headersOf(row) });
      },
    };
  },
});
