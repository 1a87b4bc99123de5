// What a scheme must be able to do on its server. `RemoteProvider` builds all the rest on it, retries included.
import type { Address, Login } from '../../network/connection.js';
import type { WriteChunk } from '../../network/remote-folder.js';
import type { Connections } from './connections.js';

/** What a run gives to the providers of its remote files. */
export interface RemoteScope {
  variables: { get(name: string): string | undefined; entries(): [string, string][] };
  /** Ends every wait. */
  signal: AbortSignal;
  connections: Connections;
  warn(text: string): void;
  /** Throws if the run may not do this to the file, as in a preview or a test. */
  permit(action: 'read' | 'write', path: string): void;
  /** Decrypts a password if Kettle has encrypted it, and has it masked from now on. */
  secret(stored: string): string;
  /** The VFS connections of the metastore. */
  namedConnections(): NamedConnection[];
}

export interface NamedConnection {
  name: string;
  /** The name of its type in the metastore, such as "Amazon S3 Connection". */
  type: string;
  attributes: Record<string, string>;
}

/** The start of a URL. */
export interface Server extends Omit<Address, 'port'> {
  scheme: string;
  port: number | undefined;
  login: Login | undefined;
}

export interface RemoteFacts {
  kind: 'file' | 'folder';
  /** -1 if the server does not tell. */
  size: number;
  modified: number;
  /** Changes with the content, such as an ETag. */
  version?: string;
  isLink?: boolean;
  /** Whether a part of the file can be read for the price of one request. */
  hasRanges?: boolean;
}

export interface RemoteEntry extends RemoteFacts {
  name: string;
}

export interface ReadRequest {
  start: number;
  /** Undefined for the end of the file. */
  end?: number;
  /** The version that the bytes must come from. */
  version?: string;
}

/** A stretch of an output, which waits in a local file. */
export interface Part {
  /** Counted from 1. */
  number: number;
  start: number;
  size: number;
  file: string;
  /** Whether it is the only part, and may appear under the file's name at once. */
  isWhole: boolean;
}

/** One file on its way to a server. After a lost connection, `send` and `publish` are called again. */
export interface Upload {
  /** False if what is sent shows at once. The file is then sent as one part, when it is published. */
  hasDraft: boolean;
  partsAtOnce: number;
  partBytes(number: number): number;
  send(part: Part): Promise<void>;
  publish(): Promise<void>;
  /** It has a signal of its own, since the run's has often fired by then. */
  discard(signal: AbortSignal): Promise<void>;
}

/**
 * The files of one server and login. A path starts with a slash, and has no escapes. Each method throws a
 * `PassingError` only if it is safe to call it again.
 */
export interface Store {
  /** A URL that is the same for every way of naming the file. */
  identify(path: string): Promise<string>;
  stat(path: string): Promise<RemoteFacts | undefined>;
  list(folder: string): Promise<RemoteEntry[]>;
  read(path: string, request: ReadRequest, write: WriteChunk): Promise<void>;
  upload(path: string, appends: boolean): Promise<Upload>;
  /** The folder above it exists. */
  makeFolder(path: string): Promise<void>;
  /** A missing file is no error. */
  remove(path: string): Promise<void>;
  /** The folder is empty. A missing one is no error. */
  removeFolder(path: string): Promise<void>;
  /** Gives false if the file must be copied instead. */
  rename(path: string, target: string): Promise<boolean>;
  setModified(path: string, time: number): Promise<void>;
}

export type OpenStore = (server: Server, scope: RemoteScope) => Store;
