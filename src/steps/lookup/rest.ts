import {
  defineStep,
  expanded,
  expandedField,
  flag,
  group,
  list,
  onlyIf,
  path,
  secret,
  text,
  usedIf,
} from '../../sdk/index.js';
import { contentTypeIn, onlyReads, type Pair, type HttpClient } from '../../io/network/http.js';
import type { Row } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import {
  addQuery,
  callDifferences,
  caller,
  callLayout,
  callSettings,
  charsetOf,
  openClient,
  pairsReader,
  urlReader,
  verifyCall,
} from '../shared/network/http-call.js';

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

const namedField = { field: expandedField('field'), name: expanded('name') };

const schema = {
  ...callSettings,
  method: expanded('method'),
  methodField: onlyIf(flag('dynamicMethod'), expandedField('methodFieldName')),
  mediaType: text('applicationType', {
    expects: {
      form: new RegExp(`^(TEXT PLAIN|${Object.keys(mediaTypes).join('|')})$`),
      what: 'a known type',
      otherwise: 'TEXT PLAIN',
    },
    about: "The body's type, unless a Content-Type header gives it.",
  }),
  bodyField: usedIf(
    ({ method, methodField }: { method: string; methodField?: string }) => methodField ?? takesBody(method),
    expandedField('bodyField', { about: 'For POST, PUT and PATCH.' }),
  ),
  headers: list('headers/header', namedField),
  parameters: usedIf(
    sendsParameters,
    list('parameters/parameter', namedField, { about: 'As in Kettle 9.3, not for GET, HEAD or OPTIONS.' }),
  ),
  matrixParameters: usedIf(sendsParameters, list('matrixParameters/matrixParameter', namedField)),
  trustStore: group('', {
    file: path('trustStoreFile', { about: 'The certificates to trust, as JKS or PEM.' }),
    password: secret('trustStorePassword'),
  }),
};

export default defineStep<typeof schema, HttpClient>({
  type: 'Rest',
  summary: 'Calls a REST service for each row, and adds the response.',
  differences: [
    ...callDifferences,
    'A method from a field or variable gets the body and parameters that it takes. Kettle goes by the stored method.',
  ],
  settings: schema,
  reaches: () => ['network'],
  writes: ({ method, methodField }) => methodField !== undefined || !onlyReads(method),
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
    // As in Kettle, the login is the proxy's if there is one.
    const access = host ? { proxy: { host, port, login } } : { login, isPreemptive: true };
    return openClient(step, { ...access, trustStore });
  },
  layout: callLayout,
  create({ settings, input, started, step }) {
    const { method: stored, methodField } = settings;
    const [urlOf, headersOf] = [urlReader(settings, input), pairsReader(input, settings.headers)];
    const methodOf: (row: Row) => string = methodField ? textReader(input, methodField) : () => stored;
    const textOf = textReader(input, methodField || takesBody(stored) ? settings.bodyField : '');
    const [queryOf, matrixOf] = [settings.parameters, settings.matrixParameters].map((each) =>
      pairsReader(input, methodField || takesParameters(stored) ? each : []),
    );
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
