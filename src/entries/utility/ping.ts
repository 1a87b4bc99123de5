import { openSocket } from '../../io/network/connection.js';
import { eachLine, startProgram } from '../../io/process/program.js';
import {
  choice,
  defineEntry,
  expanded,
  integer,
  readsUrl,
  required,
  runsProgram,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';

const ECHO_PORT = 7;

const schema = {
  host: required(expanded('hostname', { label: 'Host name/IP' })),
  method: choice('pingtype', ['classicPing', 'systemPing', 'bothPings'], {
    label: 'Ping type',
    otherwise: 'classicPing',
    about:
      'The classic one runs the program `ping`. The system one tries the echo port, as Java does without privileges.',
    choiceLabels: { classicPing: 'Classic ping', systemPing: 'System ping', bothPings: 'Both' },
  }),
  timeout: integer('timeout', { label: 'Time out (ms)', default: 300 }),
  packets: integer('nbr_packets', { label: 'Nr packets to send' }),
  oldPackets: integer('nbrpaquets', { label: 'Nr packets to send (older files)', default: 2, isLegacy: true }),
};

type Context = EntryContext<SettingsOf<typeof schema>>;

/** A host that refuses the connection has answered too. */
async function answersEcho({ settings: { host, timeout }, signal }: Context): Promise<boolean> {
  try {
    (await openSocket({ host, port: ECHO_PORT }, { timeout, signal })).destroy();
    return true;
  } catch (error) {
    signal.throwIfAborted();
    return (error as NodeJS.ErrnoException).code === 'ECONNREFUSED';
  }
}

async function answersPing({ settings: { host, packets, oldPackets }, log, signal }: Context): Promise<boolean> {
  const count = [process.platform === 'win32' ? '-n' : '-c', String(packets < 0 ? oldPackets : packets)];
  const { output, errors, ended } = await startProgram(['ping', ...count, host], { signal });
  for (const stream of [output, errors]) eachLine(stream, (line) => log.detailed(line));
  return (await ended) === 0;
}

export default defineEntry({
  type: 'PING',
  name: 'Ping a host',
  role: 'support',
  summary: 'Succeeds if a host answers.',
  differences: ['The host is always one name, and never an option of `ping`.'],
  settings: schema,
  effects: ({ host, method }) => [readsUrl(host), ...(method === 'systemPing' ? [] : [runsProgram('ping')])],
  async run(context) {
    const { host, method } = context.settings;
    if (!/^[^-]/.test(host)) throw new Error(`"${host}" is not the name of a host.`);
    if (method !== 'classicPing' && (await answersEcho(context))) return true;
    if (method !== 'systemPing' && (await answersPing(context))) return true;
    throw new Error(`The host ${host} does not answer.`);
  },
});
