import { faultIn, requestXml, rowsOfReply, type Arguments } from '../../formats/soap/envelope.js';
import { findOperation, type SoapOperation } from '../../formats/soap/wsdl.js';
import { kettleTypeOf, textReaderFor } from '../../formats/soap/xsd-values.js';
import { wholeBytes } from '../../io/file-system/input-file.js';
import { resourceAt, type HttpClient, type Pair } from '../../io/network/http.js';
import { certificateDifference } from '../../io/network/trust.js';
import {
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  newField,
  required,
  text,
  writesUrl,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined, Layout, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { decodeStrictly, invalidTextDifference } from '../shared/network/decoding.js';
import { groupsOf } from '../shared/nested/groups.js';
import { ANSWER_TOO_LARGE, fetchDocument, HttpStatusError } from '../shared/network/fetch-document.js';
import { requireNamed } from '../shared/network/fields.js';
import { callSettings, charsetOf, openClient } from '../shared/network/http-call.js';

const element = {
  element: text('wsName', { label: 'WS Name' }),
  xsdType: text('xsdType', {
    label: 'WS Type',
    suggestions: ['string', 'int', 'long', 'double', 'decimal', 'boolean', 'date', 'time', 'dateTime', 'base64Binary'],
  }),
};

const schema = {
  url: required(expanded('wsURL', { label: 'URL', about: 'The URL of the WSDL, which names the address to call.' })),
  operation: required(text('wsOperation', { label: 'Operation' })),
  request: text('wsOperationRequest', { label: 'Operation request name (optional)' }),
  namespace: text('wsOperationNamespace', { label: 'Operation namespace' }),
  callRows: integer('callStep', { label: 'The number of rows per call', default: 1000 }),
  passesInput: flag('passingInputData', {
    label: 'Pass input data to output',
    about:
      "Each row of a reply gets the fields of the call's last row. An output replaces a field of its name and type.",
  }),
  isCompatible: flag('compatible', { label: 'v2.x/3.0 compatibility mode', default: true }),
  repeating: text('repeating_element', { label: 'Repeating element name' }),
  givesReply: flag('reply_as_string', { label: 'Return the complete reply from the service as a String' }),
  user: callSettings.user,
  password: callSettings.password,
  proxyHost: callSettings.proxyHost,
  proxyPort: callSettings.proxyPort,
  container: text('wsInFieldContainer', {
    label: 'Input container',
    about: 'The element around all the rows of a call.',
  }),
  item: text('wsInFieldArgument', { label: 'Input argument', about: 'The element around each row.' }),
  replyItem: text('wsOutFieldArgument', {
    label: 'Output argument',
    about: 'In the compatibility mode, each element of this name gives a row.',
  }),
  inputs: list('fieldsIn/field', { name: fieldName('name', { label: 'Name' }), ...element }, { label: 'Input fields' }),
  outputs: list(
    'fieldsOut/field',
    { name: newField('name', { label: 'Name' }), ...element },
    { label: 'Output fields' },
  ),
};

type Settings = SettingsOf<typeof schema>;

function loadOperation({ url, operation }: Settings, client: HttpClient, step: Step): Promise<SoapOperation> {
  return findOperation(url, operation, (name) => {
    if (/^http/i.test(url) && !/^https?:/i.test(name)) throw new Error(`A WSDL from a server cannot import ${name}.`);
    return fetchDocument(name, client, step);
  });
}

function call(rows: Arguments[], operation: SoapOperation, settings: Settings, client: HttpClient): Promise<string> {
  const { namespace, operation: name } = settings;
  const body = Buffer.from(requestXml(rows, { ...settings, request: settings.request || name }, operation));
  const headers: Pair[] = [
    ['Content-Type', 'text/xml;charset=UTF-8'],
    ['SOAPAction', `"${operation.action || `${namespace.replace(/\/$/, '')}/${name}`}"`],
  ];
  const resource = resourceAt(operation.endpoint);
  return client.request(
    { ...resource, method: 'POST', headers, body },
    async ({ status, contentType, body: answer }) => {
      const bytes = await wholeBytes(answer, ANSWER_TOO_LARGE);
      const charset = charsetOf(contentType, 'UTF-8');
      if (status !== 200) throw new HttpStatusError(resource.url, status, faultIn(charset.decode(bytes)));
      return decodeStrictly(bytes, charset);
    },
  );
}

function rowsIn(reply: string, { isCompatible, givesReply, replyItem, repeating, outputs: fields }: Settings): Row[] {
  if (isCompatible && replyItem) return rowsOfReply(reply, { fields, repeating: replyItem, isCompatible });
  if (!givesReply) return rowsOfReply(reply, { fields, repeating, isCompatible: false });
  return [fields.length ? nullRow(fields.length).with(0, reply) : []];
}

/** As in Kettle, an output with the name of an input field goes into that field, and leaves its own null. */
function replacingInput({ outputs }: Settings, input: Layout): (leading: Row, values: Row) => Row {
  const places = outputs.map(({ name, xsdType }, i) => {
    const isReplacing = input.has(name) && input.find(name).field.type === (kettleTypeOf(xsdType) ?? 'String');
    return isReplacing ? input.indexOf(name) : input.size + i;
  });
  return (leading, values) => {
    const row = joined(leading, nullRow(values.length));
    for (const [i, value] of values.entries()) row[places[i]] = value;
    return row;
  };
}

export default defineStep({
  type: 'WebServiceLookup',
  name: 'Web services lookup',
  kind: 'transform',
  summary: 'Calls an operation of a SOAP 1.1 service, and gives the rows of its reply.',
  differences: [
    invalidTextDifference,
    certificateDifference,
    'A value with `<` or `&` is escaped, unless it is escaped already. Kettle sends it as markup.',
    'The last rows are sent even if they do not fill a call. Kettle drops them.',
    "The SOAP action is the WSDL's, if it names one. Kettle always makes it of the namespace and the operation.",
    "Every input field is sent. Kettle leaves out those that are not among the operation's own parameters.",
    'A `dateTime` in a reply is read as a date, and blanks between its records give no rows. Kettle puts text into the Date field, and makes empty rows.',
    'An element that is read as XML is as the reply has it. Kettle indents it.',
  ],
  settings: schema,
  effects: ({ url }) => [writesUrl(url)],
  flow: ({ passesInput }) => (passesInput ? {} : { keeps: [] }),
  verify: ({ url, operation }) => requireNamed({ URL: url, operation }),
  layout: ({ settings: { passesInput, outputs }, input }) =>
    (passesInput ? input : Layout.empty).add(
      ...outputs.map(({ name, xsdType }) => field(name, kettleTypeOf(xsdType) ?? 'String')),
    ),
  create({ settings, input, step }) {
    const { user, password, proxyHost: host, proxyPort: port, inputs, passesInput } = settings;
    const login = user.trim() ? { user, password } : undefined;
    const client = openClient(step, { login, proxy: host.trim() ? { host, port, login } : undefined });
    const readers = inputs.map(({ name, xsdType }) => textReaderFor(input.find(name), xsdType));
    const withInput = passesInput ? replacingInput(settings, input) : joined;
    let operation: SoapOperation | undefined;

    async function lookUp(rows: Row[]): Promise<void> {
      operation ??= await loadOperation(settings, client, step);
      const values = rows.map((row): Arguments => inputs.map(({ element }, i) => [element, readers[i](row)]));
      const leading = passesInput ? (rows.at(-1) ?? nullRow(input.size)) : [];
      await step.send(
        rowsIn(await call(values, operation, settings, client), settings).map((row) => withInput(leading, row)),
      );
    }

    return {
      async run() {
        // An operation without input is called once even if no row comes.
        if (!inputs.length && !(await step.input.hasRows())) return lookUp([]);
        for await (const rows of groupsOf(step.input, { size: Math.max(settings.callRows, 1) })) await lookUp(rows);
      },
    };
  },
});
