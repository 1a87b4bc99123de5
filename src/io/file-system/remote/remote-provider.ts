import { posix } from 'node:path';
import { isDraftName } from '../draft-names.js';
import type { InputFile } from '../input-file.js';
import { joinPath } from '../names.js';
import type { FileSink, OutputOptions, Provider } from '../provider.js';
import { originOf, remotePath, splitUrl, unescaped } from '../remote-names.js';
import { download } from './download.js';
import { RemoteOutput } from './remote-output.js';
import { retrying } from './retry.js';
import { serverOf } from './server-address.js';
import type { OpenStore, RemoteEntry, RemoteFacts, RemoteScope, Store } from './store.js';

const isWebUrl = (url: string): boolean => url.startsWith('http');

/** The path that a store takes. A web server gets it as it is written. */
function pathOnServer(url: string): string {
  const rest = splitUrl(url).rest || '/';
  return isWebUrl(url) ? rest : unescaped(rest);
}

const isRoot = (url: string): boolean => pathOnServer(url) === '/';

const folderAbove = (url: string): string => joinPath(url, '..');

/** The files of one remote scheme, for one run. */
export class RemoteProvider implements Provider {
  readonly resolve = remotePath;

  constructor(
    private readonly openStore: OpenStore,
    private readonly scope: RemoteScope,
  ) {}

  async stat(url: string): Promise<InputFile> {
    return this.#describe(url, await this.#factsOf(url));
  }

  async list(folder: InputFile, includesSubfolders: boolean, followed: string[] = []): Promise<InputFile[]> {
    let files: InputFile[] = [];
    for (const entry of await this.#entriesOf(folder.path)) {
      if (isDraftName(entry.name)) continue;
      const file = this.#describe(joinPath(folder.path, entry.name), entry);
      files.push(file);
      if (!includesSubfolders || entry.kind !== 'folder') continue;
      const links = entry.isLink ? await this.#following(file.path, followed) : followed;
      if (links) files = files.concat(await this.list(file, true, links));
    }
    return files;
  }

  async isEmptyFolder(url: string): Promise<boolean> {
    return (await this.#entriesOf(url)).length === 0;
  }

  /** A server tells what it forbids only when that is tried. */
  canAccess(file: InputFile, access: 'read' | 'write'): Promise<boolean> {
    return Promise.resolve(access === 'read' || !isWebUrl(file.path));
  }

  async openOutput(url: string, { append = false, createFolder = false, hold }: OutputOptions): Promise<FileSink> {
    const { scope } = this;
    const open = async (): Promise<FileSink> => {
      const existing = await this.#call('write', 'write to', url, (store, path) => store.stat(path));
      if (existing?.kind === 'folder') throw new Error(`${url} is a folder.`);
      if (!existing && !isWebUrl(url)) await this.#requireFolder(folderAbove(url), createFolder);
      const upload = await this.#call('write', 'write to', url, (store, path) => store.upload(path, append));
      return new RemoteOutput(url, upload, scope, append ? undefined : hold, !append || !existing?.size, !existing);
    };
    return append ? scope.connections.inTurn(url, open) : open();
  }

  makeFolder(url: string): Promise<void> {
    return this.#requireFolder(url, true);
  }

  remove(url: string): Promise<void> {
    return this.#call('write', 'delete', url, (store, path) => store.remove(path));
  }

  async removeFolder(url: string, recursive: boolean): Promise<void> {
    this.scope.permit('write', url);
    if (isRoot(url)) throw new Error(`${url} is left alone, since it is the root folder.`);
    const facts = await this.#factsOf(url);
    if (!facts && !recursive) throw new Error(`The folder ${url} does not exist.`);
    if (facts && !recursive && !(await this.isEmptyFolder(url))) throw new Error(`The folder ${url} is not empty.`);
    if (facts) await this.#removeAll(url, facts);
  }

  async rename(url: string, target: string): Promise<boolean> {
    if (originOf(splitUrl(url)) !== originOf(splitUrl(target))) return false;
    if (!(await this.#factsOf(url))) throw new Error(`The file ${url} does not exist.`);
    await this.#requireFolder(folderAbove(target), false);
    return this.#call('write', 'move', url, (store, path) => store.rename(path, pathOnServer(target)));
  }

  setModified(url: string, time: number): Promise<void> {
    return this.#call('write', 'set the time of', url, (store, path) => store.setModified(path, time));
  }

  realPath(url: string): Promise<string> {
    return this.#call('read', 'look for', url, (store, path) => store.identify(path));
  }

  async isLink(url: string): Promise<boolean> {
    return (await this.#factsOf(url))?.isLink ?? false;
  }

  /** The variables are read anew each time, since a job may have set them in between. */
  #storeOf(url: string): Store {
    return this.openStore(serverOf(splitUrl(url), this.scope), this.scope);
  }

  async #call<T>(
    action: 'read' | 'write',
    verb: string,
    url: string,
    work: (store: Store, path: string) => Promise<T>,
  ): Promise<T> {
    this.scope.permit(action, url);
    const store = this.#storeOf(url);
    return retrying(`${verb} ${url}`, this.scope, () => work(store, pathOnServer(url)));
  }

  #factsOf(url: string): Promise<RemoteFacts | undefined> {
    return this.#call('read', 'look for', url, (store, path) => store.stat(path));
  }

  /** A name that could lead out of the folder is left out, since the server chooses it. */
  async #entriesOf(url: string): Promise<RemoteEntry[]> {
    const entries = await this.#call('read', 'list', url, (store, path) => store.list(path));
    return entries.filter(({ name }) => {
      const isPlain = !/^\.{0,2}$|[/\\\0]/.test(name);
      if (!isPlain) this.scope.warn(`${JSON.stringify(name)} in ${url} is not a plain file name, so it is left out.`);
      return isPlain;
    });
  }

  /** The folders that links have led to, with this link's. Gives undefined if following it might never end. */
  async #following(link: string, followed: string[]): Promise<string[] | undefined> {
    const target = await this.realPath(link);
    const folder = await this.realPath(folderAbove(link));
    const isUnresolved = target === joinPath(folder, posix.basename(pathOnServer(link)));
    const leadsBack = followed.includes(target) || joinPath(folder, '/').startsWith(joinPath(target, '/'));
    return isUnresolved || leadsBack ? undefined : [...followed, target];
  }

  #describe(url: string, facts: RemoteFacts | undefined): InputFile {
    const onServer = pathOnServer(url);
    const read = (range?: { start: number; end: number }): AsyncGenerator<Buffer> | [] =>
      facts ? download({ store: this.#storeOf(url), path: onServer, url, facts }, this.scope, range) : [];
    return {
      path: url,
      url,
      rootUrl: `${originOf(splitUrl(url))}/`,
      baseName: posix.basename(isWebUrl(url) ? unescaped(onServer.split('?')[0]) : onServer),
      kind: facts?.kind ?? 'missing',
      size: facts?.size ?? 0,
      modified: facts?.modified ?? 0,
      version: facts?.version,
      chunks: () => read(),
      range: facts?.hasRanges ? read : undefined,
    };
  }

  async #requireFolder(url: string, creates: boolean): Promise<void> {
    const facts = await this.#factsOf(url);
    if (facts?.kind === 'folder') return;
    if (facts) throw new Error(`${url} is a file, not a folder.`);
    if (!creates || isRoot(url)) throw new Error(`The folder ${url} does not exist.`);
    await this.#requireFolder(folderAbove(url), true);
    await this.#call('write', 'make the folder', url, (store, path) => store.makeFolder(path));
  }

  async #removeAll(url: string, { kind, isLink }: RemoteFacts): Promise<void> {
    if (kind === 'file' || isLink) return this.remove(url);
    for (const entry of await this.#entriesOf(url)) await this.#removeAll(joinPath(url, entry.name), entry);
    await this.#call('write', 'delete', url, (store, path) => store.removeFolder(path));
  }
}
