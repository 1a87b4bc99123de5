import { buffer } from 'node:stream/consumers';
import type { SlaveServer } from '../../document/slave-server.js';
import { findAll, textAt } from '../../document/xml.js';
import { javaRegex } from '../../values/regex.js';
import { parseXml } from '../text/xml-file.js';
import { describeUrl, HttpClient, httpUrl, type HttpOptions } from './http.js';

/** The variables of the run that asks. */
interface Variables {
  expand(text: string): string;
  expandPassword(text: string): string;
}

export interface CarteRun {
  id: string;
  name: string;
  /** Such as "Running" or "Finished (with errors)". */
  status: string;
}

export interface CarteStatus {
  status: string;
  transformations: CarteRun[];
  jobs: CarteRun[];
}

function proxyOf({ proxyHost, proxyPort, directHosts }: SlaveServer, variables: Variables): HttpOptions['proxy'] {
  const [host, port, direct] = [proxyHost, proxyPort, directHosts].map((each) => variables.expand(each));
  const isBypassed = (name: string): boolean => direct !== '' && javaRegex(direct, { whole: true }).test(name);
  return host && port ? { host, port: Number(port), isBypassed } : undefined;
}

/** Asks a Carte server what it is running and has run. */
export async function carteStatus(
  server: SlaveServer,
  variables: Variables,
  signal: AbortSignal,
): Promise<CarteStatus> {
  const [host, port, application, user] = [server.host, server.port, server.application, server.user].map((each) =>
    variables.expand(each).trim(),
  );
  if (!host) throw new Error(`The slave server "${server.name}" has no host name.`);
  const origin = `${server.isSecure ? 'https' : 'http'}://${host}${port && `:${port}`}`;
  const url = httpUrl(`${origin}${application && `/${application}`}/kettle/status/?xml=Y`);
  const login = user ? { user, password: variables.expandPassword(server.password) } : undefined;
  const client = new HttpClient({ signal, login, isPreemptive: true, proxy: proxyOf(server, variables) });
  try {
    const root = await client.request({ url, method: 'GET' }, async ({ status, body }) => {
      if (status !== 200) throw new Error(`${describeUrl(url)} answered with the status ${status}.`);
      return parseXml(await buffer(body), describeUrl(url));
    });
    if (root.name !== 'serverstatus') throw new Error(`${describeUrl(url)} did not answer as Carte does.`);
    const runs = (word: string): CarteRun[] =>
      findAll(root, `${word}statuslist/${word}status`).map((node) => ({
        id: textAt(node, 'id'),
        name: textAt(node, `${word}name`),
        status: textAt(node, 'status_desc'),
      }));
    return { status: textAt(root, 'statusdesc'), transformations: runs('trans'), jobs: runs('job') };
  } finally {
    client.close();
  }
}
