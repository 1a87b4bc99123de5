import { openSsh, runCommand } from '../../io/network/ssh.js';
import {
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  isStop,
  newField,
  onlyIf,
  path,
  required,
  secret,
  usedIf,
  writesUrl,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { joined, Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { fieldDecoder, invalidTextDifference } from '../shared/network/decoding.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import { sshProxySettings } from '../shared/network/proxy-settings.js';
import { leading } from '../shared/with-labels.js';

/** As in Kettle, lines end in a line feed, except the last. */
const linesOf = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/\n$/, '');

export default defineStep({
  type: 'SSH',
  name: 'Run SSH commands',
  kind: 'transform',
  summary:
    'Runs a command on a server, once or for each row, and gives what it has written. As in Kettle, its exit status is not looked at.',
  differences: [
    invalidTextDifference,
    'The output is read in the default encoding. Kettle garbles all that is not ASCII.',
    "A server's host key is checked against the known hosts, as for SFTP.",
  ],
  settings: leading(
    {
      host: required(expanded('servername', { label: 'Server name / IP address' })),
      port: integer('port', { label: 'Server port', default: 22 }),
      timeout: integer('timeOut', {
        label: 'Timeout',
        default: 0,
        about: 'The seconds that logging in may take. A command may take any time.',
      }),
      user: required(expanded('userName', { label: 'Username' })),
      password: secret('password', { label: 'Password' }),
      key: onlyIf(
        flag('usePrivateKey', { label: 'Use key' }),
        group('', {
          file: required(path('keyFileName', { label: 'Private key' })),
          passphrase: secret('passPhrase', { label: 'Passphrase' }),
        }),
      ),
      proxy: group(
        '',
        {
          ...sshProxySettings,
          host: { ...sshProxySettings.host, about: 'It names an HTTP proxy.' },
        },
        { label: 'Proxy' },
      ),
      commandField: onlyIf(
        flag('dynamicCommandField', { label: 'Get commands from field' }),
        required(fieldName('commandfieldname', { label: 'Commands fieldname' })),
      ),
      command: usedIf(
        ({ commandField }: { commandField?: string }) => commandField === undefined,
        expanded('command', { label: 'Commands', language: 'text' }),
      ),
      outputField: required(
        newField('stdOutFieldName', {
          label: 'Response fieldname',
          expands: true,
          about: 'It gets the output, and then the error output.',
        }),
      ),
      errorField: newField('stdErrFieldName', {
        label: 'Error response fieldname',
        expands: true,
        about: 'It says whether there was any error output.',
      }),
    },
    ['host', 'port', 'user', 'password', 'key', 'command', 'commandField', 'outputField', 'errorField'],
  ),
  effects: ({ host }) => [writesUrl(`ssh://${host}`)],
  flow: ({ commandField }) => (commandField === undefined ? { keeps: [] } : {}),
  errorCode: 'SSH001',
  keepsLazy: true,
  verify: ({ user, outputField, commandField, command }) =>
    requireNamed({ user, 'response field': outputField, command: commandField ?? command }),
  async start({ settings, step }) {
    const { proxy: given, timeout } = settings;
    const proxy = given.host ? { ...given, kind: 'HTTP' as const, login: given.user ? given : undefined } : undefined;
    const connection = await openSsh({ ...settings, proxy, timeout: timeout * 1000 }, step.signal);
    step.onClose(() => connection.client.destroy());
    return connection;
  },
  layout: ({ settings: { commandField, outputField, errorField }, input }) =>
    (commandField === undefined ? Layout.empty : input).add(
      field(outputField, 'String'),
      ...(errorField ? [field(errorField, 'Boolean')] : []),
    ),
  create({ settings: { commandField, command, errorField }, input, started: connection, step }) {
    const decode = fieldDecoder(step, commandField === undefined ? 0 : input.size);
    const textOf = (bytes: Buffer): string => linesOf(decode(bytes, charsetNamed('')));

    async function resultOf(text: string): Promise<Row> {
      if (!text) throw new Error('The command is empty.');
      const written = await runCommand(connection, text);
      const errors = textOf(written.errors);
      return [textOf(written.output) + errors, ...(errorField ? [errors !== ''] : [])];
    }

    if (commandField !== undefined) {
      const commandOf = textReader(input, commandField);
      return { slowRow: async (row: Row) => joined(row, await resultOf(commandOf(row))) };
    }
    return {
      async run() {
        step.input.discard();
        step.counters.read++;
        try {
          step.put(await resultOf(command));
        } catch (error) {
          if (!step.hasErrorHop || isStop(error)) throw error;
          step.reject([], { description: messageOf(error), code: 'SSH001' });
        }
      },
    };
  },
});
