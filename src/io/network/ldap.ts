import { once } from 'node:events';
import type { Socket } from 'node:net';
import tls from 'node:tls';
import {
  Attribute,
  Change,
  Client,
  FilterParser,
  MessageResponseStatus,
  NoSuchObjectError,
  PagedResultsControl,
  ResultCodeError,
  SearchRequest,
  ServerSideSortingRequestControl,
  StatusCodeParser,
  type Entry,
  type SearchRequestMessageOptions,
  type SearchResponse,
} from 'ldapts';
import { messageOf } from '../../values/errors.js';
import { openSocket, timeLimit, untilStopped, type Address, type Login } from './connection.js';
import { tlsOptions, trustedCertificates, type TrustStore } from './trust.js';

export interface LdapServer extends Address {
  security: 'none' | 'implicit' | 'STARTTLS';
  trustStore?: TrustStore;
  login?: Login;
}

export interface LdapSearch {
  /** If it is empty, the server's first naming context is searched. */
  base: string;
  scope: 'base' | 'one' | 'sub';
  filter: string;
  attributes: string[];
  binaryAttributes: string[];
  sortedBy: string[];
  pageSize: number;
}

/** The values of each attribute, by its name in lower case. The entry's own name is `dn`. */
export type LdapEntry = Map<string, (string | Buffer)[]>;

export type Attributes = [name: string, values: string[]][];

interface ClientInternals {
  _ensureConnected(): Promise<void>;
  _nextMessageId(): number;
  _send(request: SearchRequest): Promise<SearchResponse>;
}

const entryOf = (entry: Entry): LdapEntry =>
  new Map(Object.entries(entry).map(([name, values]) => [name.toLowerCase(), [values].flat()]));

const attributesOf = (attributes: Attributes): Attribute[] =>
  attributes.map(([type, values]) => new Attribute({ type, values }));

/** The library's errors have their reason in their class, such as InvalidCredentialsError. */
function reasonOf(error: unknown): string {
  if (!(error instanceof ResultCodeError)) return messageOf(error);
  const words = error.constructor.name
    .replace(/Error$/, '')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase();
  return `${words} (${error.message.trim()})`;
}

export class LdapConnection {
  readonly #client: Client;

  private constructor(
    private readonly socket: Socket,
    private readonly signal: AbortSignal,
  ) {
    // The library would otherwise make up for a lost connection with a new one, which is not logged in.
    function createConnection(): Socket {
      if (socket.destroyed || socket.readableEnded) throw new Error('The server closed the connection.');
      return socket;
    }
    this.#client = new Client({ url: 'ldap://connected.invalid', createConnection, timeout: timeLimit() });
  }

  static async open(server: LdapServer, signal: AbortSignal): Promise<LdapConnection> {
    const { host, security, login } = server;
    const secure = security === 'none' ? undefined : tlsOptions(host, trustedCertificates(server.trustStore));
    const plain = await openSocket(server, { signal });
    const socket = security === 'implicit' ? tls.connect({ ...secure, socket: plain }) : plain;
    const connection = new LdapConnection(socket, signal);
    try {
      if (security === 'implicit') await connection.#call('start TLS', once(socket, 'secureConnect'));
      if (security === 'STARTTLS') await connection.#call('start TLS', connection.#client.startTLS(secure));
      if (login) await connection.#call(`log in as ${login.user}`, connection.#client.bind(login.user, login.password));
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  async *search(search: LdapSearch): AsyncGenerator<{ entries: LdapEntry[]; referrals: string[] }> {
    const { scope, attributes, binaryAttributes, sortedBy, pageSize } = search;
    const baseDN = search.base || (await this.#firstNamingContext());
    const value = sortedBy.map((attributeType) => ({ attributeType }));
    const sorting = value.length ? [new ServerSideSortingRequestControl({ value })] : [];
    const filter = FilterParser.parseString(search.filter || '(objectclass=*)');
    let cookie: Buffer | undefined;
    do {
      const controls = [...sorting, new PagedResultsControl({ value: { size: pageSize, cookie } })];
      const request = { baseDN, scope, filter, attributes, timeLimit: 0, controls };
      const page = await this.#call(`search ${baseDN}`, this.#page(request));
      yield {
        entries: page.searchEntries.map((entry) => entryOf(entry.toObject(attributes, binaryAttributes))),
        referrals: page.searchReferences.flatMap(({ uris }) => uris),
      };
      cookie = page.controls?.find((control) => control instanceof PagedResultsControl)?.value?.cookie;
    } while (cookie?.length);
  }

  /** Gives whether some work has succeeded. It throws if the reason is any other than a missing entry. */
  async unlessMissing(work: Promise<void>): Promise<boolean> {
    try {
      await work;
      return true;
    } catch (error) {
      if ((error as Error).cause instanceof NoSuchObjectError) return false;
      throw error;
    }
  }

  /** Throws unless the entry exists. */
  async lookUp(dn: string): Promise<void> {
    await this.#call(`find ${dn}`, this.#client.search(dn, { scope: 'base', attributes: ['1.1'] }));
  }

  insert(dn: string, attributes: Attributes): Promise<void> {
    return this.#call(`insert ${dn}`, this.#client.add(dn, attributesOf(attributes)));
  }

  modify(dn: string, operation: 'add' | 'replace', attributes: Attributes): Promise<void> {
    const changes = attributesOf(attributes).map((modification) => new Change({ operation, modification }));
    return this.#call(`change ${dn}`, this.#client.modify(dn, changes));
  }

  remove(dn: string): Promise<void> {
    return this.#call(`delete ${dn}`, this.#client.del(dn));
  }

  rename(dn: string, newDn: string): Promise<void> {
    return this.#call(`rename ${dn}`, this.#client.modifyDN(dn, newDn));
  }

  close(): void {
    this.socket.destroy();
  }

  /** The library's own paging ends at an empty page, which Active Directory sends when it has searched for a while. */
  async #page(request: Omit<SearchRequestMessageOptions, 'messageId'>): Promise<SearchResponse> {
    const client = this.#client as unknown as ClientInternals;
    await client._ensureConnected();
    const page = await client._send(new SearchRequest({ ...request, messageId: client._nextMessageId() }));
    if (page.status !== MessageResponseStatus.Success) throw StatusCodeParser.parse(page);
    return page;
  }

  async #firstNamingContext(): Promise<string> {
    const root = await this.#call(
      'find the naming contexts',
      this.#client.search('', { scope: 'base', attributes: ['namingContexts'] }),
    );
    const [name] = root.searchEntries.map(entryOf)[0]?.get('namingcontexts') ?? [];
    if (!name) throw new Error('The server names no search base.');
    return String(name);
  }

  #call<T>(what: string, work: Promise<T>): Promise<T> {
    const failed = (cause: unknown): never => {
      throw new Error(`Could not ${what}: ${reasonOf(cause)}`, { cause });
    };
    return untilStopped(this.signal, work.catch(failed));
  }
}
