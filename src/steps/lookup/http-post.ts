import { requireFile, type InputFile } from '../../io/file-system/input-file.js';
import { contentTypeIn, type HttpClient } from '../../io/network/http.js';
import {
  defineStep,
  expanded,
  expandedField,
  fieldName,
  flag,
  list,
  readsFile,
  rowForRow,
  writesUrl,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import type { Row } from '../../values/value.js';
import { textReader } from '../shared/network/fields.js';
import {
  addQuery,
  callDifferences,
  caller,
  callLayout,
  callSettings,
  fixedUrl,
  formEncoded,
  pairsReader,
  queryReader,
  startClient,
  timeoutSettings,
  urlReader,
  verifyCall,
} from '../shared/network/http-call.js';

const parameter = {
  field: fieldName('name', { label: 'Name', about: 'The field that holds the value.' }),
  name: expanded('parameter', { label: 'Parameter' }),
};

const schema = {
  ...callSettings,
  ...timeoutSettings,
  encoding: expanded('encoding', { label: 'Encoding', holds: 'encoding' }),
  bodyField: expandedField('requestEntity', {
    label: 'Request entity field',
    about: 'The field that holds the body of the request.',
  }),
  postsFile: flag('postafile', {
    label: 'Post a file',
    about: 'The request entity field holds the name of a file to send.',
  }),
  parameters: list(
    'lookup/arg',
    { ...parameter, isHeader: flag('header', { label: 'Put in Header' }) },
    { label: 'Body (Header) Parameters', getFields: { from: 'input', name: ['name', 'parameter'] } },
  ),
  query: list('lookup/query', parameter, {
    label: 'Query parameters',
    about: 'As in Kettle 9.3, these are sent as the body if the request has no other body.',
    getFields: { from: 'input', name: ['name', 'parameter'] },
  }),
};

export default defineStep<typeof schema, HttpClient>({
  type: 'HTTPPOST',
  name: 'HTTP post',
  kind: 'transform',
  summary: "Posts a field's text, a file or a form for each row, and adds the response.",
  differences: [
    ...callDifferences,
    'Query parameters go in the URL when there is another body. Kettle then drops either them or the body parameters.',
    'The encoding is also used for query parameters, and for a response that names no encoding and is valid in this one. Kettle uses Latin-1, which garbles other characters.',
  ],
  settings: schema,
  effects: (settings) => [writesUrl(fixedUrl(settings)), ...(settings.postsFile ? [readsFile()] : [])],
  flow: rowForRow,
  errorCode: 'HTTPPOST001',
  keepsLazy: true,
  verify: verifyCall,
  start: startClient,
  layout: callLayout,
  create({ settings, input, started, step }) {
    const { encoding, bodyField, postsFile, parameters, query } = settings;
    const form = parameters.filter(({ isHeader }) => !isHeader);
    const headerFields = parameters.filter(({ isHeader }) => isHeader);
    const formOf = pairsReader(input, form);
    const headersOf = pairsReader(input, headerFields);
    const urlOf = urlReader(settings, input);
    const textOf = textReader(input, bodyField);
    const charset = charsetNamed(encoding);
    const queryOf = queryReader(input, query, charset);
    const isQueryTheBody = !bodyField && !form.length;
    const call = caller({ started, settings, step }, { encoding, isEncodingAGuess: true, failsOn401: true });
    async function bodyOf(row: Row): Promise<Buffer | InputFile> {
      if (!bodyField) return Buffer.from(isQueryTheBody ? queryOf(row) : formEncoded(formOf(row), charset));
      if (!postsFile) return charset.encode(textOf(row));
      const file = await step.files.find(textOf(row));
      requireFile(file);
      return file;
    }
    return {
      async slowRow(row) {
        const resource = addQuery(urlOf(row), isQueryTheBody ? '' : queryOf(row));
        const headers = headersOf(row);
        // As in Kettle, the encoding comes without `charset=`.
        if (!contentTypeIn(headers)) headers.push(['Content-Type', `text/xml${encoding && `; ${encoding}`}`]);
        return call(row, { ...resource, method: 'POST', headers, body: await bodyOf(row) });
      },
    };
  },
});
