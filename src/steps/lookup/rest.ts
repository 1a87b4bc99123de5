import { contentTypeIn, onlyReads, type HttpClient, type Pair } from '../../io/network/http.js';
import {
  defineStep,
  expanded,
  expandedField,
  flag,
  group,
  list,
  onlyIf,
  path,
  readsFile,
  readsUrl,
  rowForRow,
  secret,
  text,
  usedIf,
  writesUrl,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import {
  addQuery,
  callDifferences,
  caller,
  callLayout,
  callSettings,
  charsetOf,
  fixedUrl,
  openClient,
  pairsReader,
  urlReader,
  verifyCall,
} from '../shared/network/http-call.js';
import { leading } from '../shared/with-labels.js';

const mediaTypes: Record<string, string | undefined> = {
  XML: 'application/xml',
  JSON: 'application/json',
  'OCTET STREAM': 'application/octet-stream',
  XHTML: 'application/xhtml+xml',
  'FORM URLENCODED': 'application/x-www-form-urlencoded',
  'ATOM XML': 'application/atom+xml',
  'SVG XML': 'application/svg+xml',
  'TEXT XML': 'text/xml',
};

const takesBody = (method: string): boolean => /^(POST|PUT|PATCH)$/.test(method);
const takesParameters = (method: string): boolean => takesBody(method) || method === 'DELETE';

function requireMethod(method: string): void {
  if (!onlyReads(method) && !takesParameters(method)) throw new Error(`"${method}" is not a known HTTP method.`);
}

const encoded = (pair: Pair): string => pair.map(encodeURIComponent).join('=');

const sendsParameters = ({ method, methodField }: { method: string; methodField?: string }): boolean =>
  methodField !== undefined || takesParameters(method);

const namedField = { field: expandedField('field', { label: 'Field' }), name: expanded('name', { label: 'Name' }) };

const schema = {
  ...callSettings,
  method: usedIf(
    ({ methodField }: { methodField?: unknown }) => methodField === undefined,
    expanded('method', {
      label: 'HTTP method',
      suggestions: ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'OPTIONS', 'PATCH'],
    }),
  ),
  methodField: onlyIf(
    flag('dynamicMethod', { label: 'Get Method from field' }),
    expandedField('methodFieldName', { label: 'Method field name' }),
  ),
  mediaType: text('applicationType', {
    label: 'Application type',
    expects: {
      form: new RegExp(`^(TEXT PLAIN|${Object.keys(mediaTypes).join('|')})$`),
      what: 'a known type',
      otherwise: 'TEXT PLAIN',
    },
    about: 'The type of the body, unless a Content-Type header gives one.',
    suggestions: ['TEXT PLAIN', ...Object.keys(mediaTypes)],
  }),
  bodyField: usedIf(
    ({ method, methodField }: { method: string; methodField?: string }) => methodField ?? takesBody(method),
    expandedField('bodyField', { label: 'Body field', about: 'It is used for POST, PUT and PATCH.' }),
  ),
  headers: list('headers/header', namedField, {
    label: 'Headers',
    getFields: { from: 'input', name: ['field', 'name'] },
  }),
  parameters: usedIf(
    sendsParameters,
    list('parameters/parameter', namedField, {
      label: 'Parameters',
      about: 'As in Kettle 9.3, they are not sent with GET, HEAD or OPTIONS.',
      getFields: { from: 'input', name: ['field', 'name'] },
    }),
  ),
  matrixParameters: usedIf(
    sendsParameters,
    list('matrixParameters/matrixParameter', namedField, {
      label: 'Matrix Parameters',
      getFields: { from: 'input', name: ['field', 'name'] },
    }),
  ),
  trustStore: group(
    '',
    {
      file: path('trustStoreFile', {
        label: 'Trust store file',
        about: 'The certificates to trust, as a JKS or PEM file.',
      }),
      password: secret('trustStorePassword', { label: 'Trust store password' }),
    },
    { label: 'SSL' },
  ),
};

export default defineStep<typeof schema, HttpClient>({
  type: 'Rest',
  name: 'REST client',
  kind: 'transform',
  summary: 'Calls a REST service for each row, and adds the response.',
  differences: [
    ...callDifferences,
    'If the method comes from a field or a variable, that method decides whether the body and the parameters are sent. In Kettle, the method stored in the step decides.',
  ],
  settings: leading(schema, ['url', 'urlField', 'method', 'methodField', 'bodyField', 'mediaType', 'results']),
  effects(settings) {
    const { method, methodField, trustStore } = settings;
    const usesUrl = methodField === undefined && onlyReads(method) ? readsUrl : writesUrl;
    return [usesUrl(fixedUrl(settings)), ...(trustStore.file ? [readsFile(trustStore.file)] : [])];
  },
  flow: rowForRow,
  errorCode: 'Rest001',
  keepsLazy: true,
  verify(settings) {
    verifyCall(settings);
    requireNamed({ method: settings.methodField ?? settings.method });
  },
  check({ settings: { method, methodField } }) {
    if (methodField === undefined) requireMethod(method);
  },
  start({ settings: { user, password, proxyHost: host, proxyPort: port, trustStore }, step }) {
    const login = user ? { user, password } : undefined;
    // As in Kettle, the login is for the proxy if there is one.
    const access = host ? { proxy: { host, port, login } } : { login, isPreemptive: true };
    return openClient(step, { ...access, trustStore });
  },
  layout: callLayout,
  create({ settings, input, started, step }) {
    const { method: stored, methodField } = settings;
    const urlOf = urlReader(settings, input);
    const headersOf = pairsReader(input, settings.headers);
    const methodOf: (row: Row) => string = methodField ? textReader(input, methodField) : () => stored;
    const textOf = textReader(input, methodField || takesBody(stored) ? settings.bodyField : '');
    const mayHaveParameters = !!methodField || takesParameters(stored);
    const queryOf = pairsReader(input, mayHaveParameters ? settings.parameters : []);
    const matrixOf = pairsReader(input, mayHaveParameters ? settings.matrixParameters : []);
    const mediaType = mediaTypes[settings.mediaType] ?? 'text/plain';
    const call = caller({ started, settings, step }, { encoding: 'UTF-8', failsOn401: false });
    return {
      slowRow(row) {
        const method = methodOf(row);
        const headers = headersOf(row);
        let resource = urlOf(row);
        requireMethod(method);
        if (takesParameters(method) || takesParameters(stored)) {
          const matrix = matrixOf(row).map((pair) => `;${encoded(pair)}`);
          resource.target = resource.target.replace(/^[^?]*/, (path) => path + matrix.join(''));
          resource = addQuery(resource, queryOf(row).map(encoded).join('&'));
        }
        if (!takesBody(method)) return call(row, { ...resource, method, headers });
        const givenType = contentTypeIn(headers);
        if (givenType === undefined) headers.push(['Content-Type', mediaType]);
        return call(row, {
          ...resource,
          method,
          headers,
          body: charsetOf(givenType ?? '', 'UTF-8').encode(textOf(row)),
        });
      },
    };
  },
});
