import { queryParameters } from '../../formats/xml/wadl.js';
import { onlyReads, resourceAt, type HttpClient, type HttpRequest } from '../../io/network/http.js';
import {
  defineStep,
  expanded,
  flag,
  group,
  list,
  newField,
  readsUrl,
  required,
  secret,
  text,
  writesUrl,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { fetchDocument, HttpStatusError } from '../shared/network/fetch-document.js';
import { requireNamed } from '../shared/network/fields.js';
import { addQuery, callDifferences, caller, callLayout, formEncoded, openClient } from '../shared/network/http-call.js';
import { plainText } from '../shared/variable-row.js';

const schema = {
  server: required(expanded('serverUrl', { label: 'URL' })),
  user: expanded('userName', { label: 'Username' }),
  password: secret('password', { label: 'Password' }),
  usesSession: flag('isBypassingAuthentication', {
    label: 'Use current session',
    about: 'There is no session outside Pentaho Server, so the login is used all the same.',
  }),
  isFromFields: flag('isEndpointFromField', {
    label: 'Get from field',
    about: 'The module, the resource path and the method are then the names of fields.',
  }),
  module: required(expanded('moduleName', { label: 'Module', about: "It is `platform`, or a plugin's id." })),
  path: required(expanded('endpointPath', { label: 'Resource path' })),
  method: expanded('httpMethod', {
    label: 'HTTP method',
    suggestions: ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'OPTIONS'],
  }),
  parameters: list(
    'fields/field',
    {
      field: text('fieldName', { label: 'Stream field name', names: 'field' }),
      name: text('parameter', { label: 'Parameter' }),
      fallback: expanded('defaultValue', { label: 'Default value', about: 'It is sent if the row lacks the field.' }),
    },
    { label: 'Parameters', getFields: { from: 'input', name: ['fieldName', 'parameter'] } },
  ),
  results: group(
    '',
    {
      body: newField('resultField', { label: 'Result name', expands: true }),
      status: newField('statusCodeField', { label: 'Status code name', expands: true }),
      millis: newField('responseTimeField', { label: 'Response time name', expands: true }),
    },
    { label: 'Output fields' },
  ),
};

type Settings = SettingsOf<typeof schema>;

/** As in Kettle, any other word means GET. */
const methodNamed = (word: string): string =>
  /^(POST|PUT|DELETE|HEAD|OPTIONS)$/i.test(word) ? word.toUpperCase() : 'GET';

const apiOf = (server: string, module: string): string =>
  `${server.replace(/\/$/, '')}/${module === 'platform' ? '' : `plugin/${module}/`}api`;

const endpointFields = ({ isFromFields, module, path, method }: Settings): string[] =>
  isFromFields ? [module, path, method] : [];

function textOr(fallback: string, name: string, input: Layout): (row: Row) => string | null {
  const column = input.has(name) && input.find(name);
  return (row) => (column ? plainText(column, row) : fallback);
}

/** Asks each module once which parameters of its endpoints belong in the query. It need not say. */
function queryFinder(client: HttpClient, step: Step): (api: string, endpoint: string) => Promise<string[]> {
  const modules = new Map<string, Map<string, string[]> | undefined>();
  return async (api, endpoint) => {
    if (!modules.has(api)) {
      const wadl = await fetchDocument(`${api}/application.wadl`, client, step).catch((error: unknown) => {
        if (!(error instanceof HttpStatusError)) throw error;
      });
      modules.set(api, wadl ? queryParameters(wadl) : undefined);
    }
    return modules.get(api)?.get(endpoint) ?? [];
  };
}

export default defineStep<typeof schema, HttpClient>({
  type: 'CallEndpointStep',
  name: 'Call endpoint',
  kind: 'transform',
  summary: "Calls an endpoint of Pentaho Server's API for each row, and adds the response.",
  differences: [
    ...callDifferences,
    'A server that cannot be reached fails the step. Kettle goes on with a null result and the status 0.',
  ],
  settings: schema,
  effects({ isFromFields, server, module, method }) {
    const effect = !isFromFields && onlyReads(methodNamed(method)) ? readsUrl : writesUrl;
    return [effect(isFromFields ? server : apiOf(server, module))];
  },
  flow: (settings) => ({
    decides: [],
    reads: [...endpointFields(settings), ...settings.parameters.map(({ field }) => field)],
  }),
  keepsLazy: true,
  verify: ({ server, module, path }) => requireNamed({ URL: server, module, 'resource path': path }),
  start: ({ settings: { user, password }, step }) => openClient(step, { login: user ? { user, password } : undefined }),
  layout: callLayout,
  create({ settings, input, started, step }) {
    const endpointParts = [settings.module, settings.path, settings.method].map((each) =>
      settings.isFromFields ? textOr('', each, input) : (): string => each,
    );
    const readers = settings.parameters.map(({ field, fallback }) => textOr(fallback, field, input));
    const findQuery = queryFinder(started, step);
    const utf8 = charsetNamed('UTF-8');

    async function requestOf(row: Row): Promise<HttpRequest> {
      const [module, given, word] = endpointParts.map((read) => read(row) ?? '');
      requireNamed({ module });
      const api = apiOf(settings.server, module);
      const path = given.replace(/^\/?/, '/');
      const method = methodNamed(word);
      const resource = resourceAt(api + path);
      const pairs = settings.parameters.map(({ name }, i): [string, string | null] => [name, readers[i](row)]);
      if (method !== 'POST' && method !== 'PUT') return { ...addQuery(resource, formEncoded(pairs, utf8)), method };

      const inQuery = await findQuery(api, `${method} ${path}`);
      const query = pairs.filter(([name]) => inQuery.includes(name));
      const form = pairs.filter(([name]) => !inQuery.includes(name));
      return {
        ...addQuery(resource, formEncoded(query, utf8)),
        method,
        headers: [['Content-Type', 'application/x-www-form-urlencoded; charset=ISO-8859-1']],
        body: Buffer.from(formEncoded(form, utf8)),
      };
    }

    const call = caller({ started, settings, step }, { encoding: 'UTF-8', failsOn401: false });
    return { slowRow: async (row) => call(row, await requestOf(row)) };
  },
});
