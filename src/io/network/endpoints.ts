// Points a run's mail and HTTP requests at other servers.
import { perPlatform, platform } from '../../values/platform.js';

/** In place of a URL, this lets mail or requests go where the files send them. */
export const UNCHANGED = 'unchanged';

type Kind = 'http' | 'mail';

interface Endpoint {
  kind: Kind;
  /** Without it, the endpoint takes all that no other of its kind does. */
  from: URL | undefined;
  to: URL | typeof UNCHANGED;
}

function kindOf(url: URL | null): Kind | undefined {
  if (!url?.hostname || url.search || url.hash) return undefined;
  if (/^https?:$/.test(url.protocol)) return 'http';
  return /^smtps?:$/.test(url.protocol) && url.pathname.length <= 1 ? 'mail' : undefined;
}

const folderOf = ({ pathname }: URL): string => pathname.replace(/\/+$/, '');

function endpointOf([name, target]: [string, string]): Endpoint {
  const from = URL.parse(name);
  const kind = name === 'http' || name === 'mail' ? name : kindOf(from);
  if (!kind || from?.username)
    throw new Error('An endpoint is named http, mail, http(s)://HOST/PATH or smtp://HOST, with no login or query.');
  if (target === UNCHANGED) return { kind, from: from ?? undefined, to: target };

  const refusal = `The endpoint ${name} cannot be pointed at the URL given for it.`;
  const unset = /\$\{(.*?)}/.exec(target)?.[1];
  if (unset !== undefined) throw new Error(`${refusal} The variable ${unset} is not set.`);
  const to = URL.parse(target);
  if (!to || kindOf(to) !== kind)
    throw new Error(`${refusal} Write it as ${kind === 'mail' ? 'smtp://HOST:PORT' : 'http(s)://HOST:PORT/PATH'}.`);
  return { kind, from: from ?? undefined, to };
}

const lengthOf = ({ from }: Endpoint): number => (from ? from.host.length + folderOf(from).length : 0);

/** The run's endpoints, the most specific first. It throws for one that could never take effect. */
export const endpoints = perPlatform(() =>
  Object.entries(platform.settings.endpoints ?? {})
    .map(endpointOf)
    .sort((a, b) => lengthOf(b) - lengthOf(a)),
);

/** A name with a mistake in it must not let anything reach the live server, so what no endpoint covers stops the run. */
function endpointFor(kind: Kind, server: string, covers: (from: URL) => boolean): Endpoint | undefined {
  if (!endpoints().length) return undefined;
  const found = endpoints().find((each) => each.kind === kind && (!each.from || covers(each.from)));
  if (found) return found;
  return platform.refuse(
    `Nothing is sent to ${server}, since the run has endpoints and none covers it. Give it one, or give ${kind}=${UNCHANGED}.`,
  );
}

/** The server that takes the mail for a host, if that is another one. */
export function repointedMailServer(host: string, port: number): URL | undefined {
  const covers = (from: URL): boolean =>
    from.hostname.toLowerCase() === host.toLowerCase() && (!from.port || Number(from.port) === port);
  const to = endpointFor('mail', `smtp://${host}:${port}`, covers)?.to;
  return to === UNCHANGED ? undefined : to;
}

/** Where a request goes, if that is another place. `target` is its path and query as they are sent. */
export function repointedRequest(url: URL, target: string): { url: URL; target: string } | undefined {
  const covers = (from: URL): boolean =>
    from.origin === url.origin && `${url.pathname}/`.startsWith(`${folderOf(from)}/`);
  const { from, to = UNCHANGED } = endpointFor('http', url.origin + url.pathname, covers) ?? {};
  if (to === UNCHANGED) return undefined;
  const prefix = from ? folderOf(from) : '';
  const rest = (target.startsWith(prefix) ? target : url.pathname + url.search).slice(prefix.length);
  const moved = (folderOf(to) + rest).replace(/^(?!\/)/, '/');
  const { username, password } = to.username ? to : url;
  return { url: Object.assign(new URL(to.origin + moved), { username, password }), target: moved };
}
