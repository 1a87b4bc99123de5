import type { HttpClient } from '../../io/network/http.js';
import { defineStep, expanded, fieldName, list, readsUrl, rowForRow, text } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import {
  addQuery,
  callDifferences,
  caller,
  callLayout,
  callSettings,
  fixedUrl,
  pairsReader,
  queryReader,
  startClient,
  timeoutSettings,
  urlReader,
  verifyCall,
  withFormQuery,
} from '../shared/network/http-call.js';

const schema = {
  ...callSettings,
  ...timeoutSettings,
  encoding: expanded('encoding', {
    label: 'Encoding (empty means standard)',
    about: 'It is used for a response that names no encoding.',
    holds: 'encoding',
  }),
  parameters: list(
    'lookup/arg',
    {
      field: fieldName('name', { label: 'Name', about: 'The field that holds the value.' }),
      name: text('parameter', { label: 'Parameter' }),
    },
    { label: 'Parameters', getFields: { from: 'input', name: ['name', 'parameter'] } },
  ),
  headers: list(
    'lookup/header',
    { field: fieldName('name', { label: 'Field' }), name: expanded('parameter', { label: 'Header' }) },
    { label: 'Custom HTTP Headers', getFields: { from: 'input', name: ['name', 'parameter'] } },
  ),
};

export default defineStep<typeof schema, HttpClient>({
  type: 'HTTP',
  name: 'HTTP client',
  kind: 'transform',
  summary: 'Makes a GET request for each row, and adds the response.',
  differences: [
    ...callDifferences,
    'The query of a URL keeps its semicolons, and any bytes that are not UTF-8. Kettle splits a value at a semicolon, and loses such bytes.',
  ],
  settings: schema,
  effects: (settings) => [readsUrl(fixedUrl(settings))],
  flow: rowForRow,
  errorCode: 'HTTP001',
  keepsLazy: true,
  verify: verifyCall,
  start: startClient,
  layout: callLayout,
  create({ settings, input, started, step }) {
    const urlOf = urlReader(settings, input);
    const queryOf = queryReader(input, settings.parameters, charsetNamed('UTF-8'));
    const headersOf = pairsReader(input, settings.headers);
    const call = caller({ started, settings, step }, { encoding: settings.encoding, failsOn401: true });
    return {
      slowRow(row) {
        const resource = addQuery(withFormQuery(urlOf(row)), queryOf(row));
        return call(row, { ...resource, method: 'GET', headers: headersOf(row) });
      },
    };
  },
});
