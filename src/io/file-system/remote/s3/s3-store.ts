import type { IncomingMessage } from 'node:http';
import type { S3 } from '@aws-sdk/client-s3';
import { timeLimit, timeoutError } from '../../../network/connection.js';
import type { WriteChunk } from '../../../network/remote-folder.js';
import { escaped } from '../../remote-names.js';
import type { OpenStore, ReadRequest, RemoteEntry, RemoteFacts, Store, Upload } from '../store.js';
import { accountOf } from './s3-account.js';
import { S3Service, statusOf } from './s3-service.js';
import { S3Upload, type S3Object } from './s3-upload.js';

/** The most that the service copies by itself in one request. */
const MAX_COPY_BYTES = 5 * 2 ** 30;

const FOLDER: RemoteFacts = { kind: 'folder', size: 0, modified: 0 };

/** A listing gives milliseconds where a look at one object gives only seconds. */
function fileFacts(size = 0, modified: Date | undefined, version: string | undefined): RemoteFacts {
  return { kind: 'file', size, modified: Math.floor(Number(modified ?? 0) / 1000) * 1000, version, hasRanges: true };
}

function unlessMissing(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

const folderPrefix = ({ Key }: S3Object): string => Key && `${Key}/`;

/**
 * The objects of an S3 service. As in Kettle, a folder exists if some key starts with its name and a slash, and an
 * empty object with just that key keeps an empty folder.
 */
class S3Store implements Store {
  readonly #options: { abortSignal: AbortSignal };

  /** `bucket` is '' if each path starts with its bucket. */
  constructor(
    private readonly service: S3Service,
    private readonly bucket: string,
    abortSignal: AbortSignal,
  ) {
    this.#options = { abortSignal };
  }

  identify(path: string): Promise<string> {
    const { Bucket, Key } = this.#objectAt(path);
    return Promise.resolve(`s3://${encodeURIComponent(this.service.account.endpoint)}/${Bucket}/${escaped(Key)}`);
  }

  async stat(path: string): Promise<RemoteFacts | undefined> {
    if (!this.bucket && path === '/') return FOLDER;
    return this.#call(path, async (client, object) => {
      const head = object.Key ? await client.headObject(object, this.#options).catch(unlessMissing) : undefined;
      if (head) return fileFacts(head.ContentLength, head.LastModified, head.ETag);
      const request = { Bucket: object.Bucket, Prefix: folderPrefix(object), MaxKeys: 1 };
      const page = await client.listObjectsV2(request, this.#options).catch(unlessMissing);
      return page && (!object.Key || page.Contents?.length || page.IsTruncated) ? FOLDER : undefined;
    });
  }

  list(folder: string): Promise<RemoteEntry[]> {
    return this.#call(folder, async (client, object) => {
      const Prefix = folderPrefix(object);
      const entries: RemoteEntry[] = [];
      let ContinuationToken: string | undefined;
      do {
        const request = { Bucket: object.Bucket, Prefix, Delimiter: '/', ContinuationToken };
        const page = await client.listObjectsV2(request, this.#options);
        for (const { Prefix: key = '' } of page.CommonPrefixes ?? [])
          entries.push({ ...FOLDER, name: key.slice(Prefix.length, -1) });
        for (const { Key = '', Size, LastModified, ETag } of page.Contents ?? [])
          if (Key !== Prefix) entries.push({ ...fileFacts(Size, LastModified, ETag), name: Key.slice(Prefix.length) });
        ContinuationToken = page.NextContinuationToken;
      } while (ContinuationToken);
      return entries;
    });
  }

  read(path: string, { start, end, version }: ReadRequest, write: WriteChunk): Promise<void> {
    const Range = start || end ? `bytes=${start}-${end ? end - 1 : ''}` : undefined;
    return this.#call(path, async (client, object) => {
      const { Body } = await client.getObject({ ...object, Range, IfMatch: version }, this.#options);
      const body = Body as IncomingMessage;
      // The client's own timeout ends when the answer begins.
      const limit = timeLimit();
      if (limit && !body.complete) body.setTimeout(limit, () => body.destroy(timeoutError(limit)));
      for await (const chunk of body) await write(chunk as Buffer);
    });
  }

  upload(path: string, appends: boolean): Promise<Upload> {
    if (appends) return Promise.reject(new Error('Nothing can be appended to a file on S3.'));
    return Promise.resolve(new S3Upload(this.service, this.#objectAt(path), this.#options.abortSignal));
  }

  async makeFolder(path: string): Promise<void> {
    await this.#call(path, (client, object) => {
      if (!object.Key) throw new Error('The bucket does not exist.');
      return client.putObject({ ...object, Key: folderPrefix(object), Body: '' }, this.#options);
    });
  }

  async remove(path: string): Promise<void> {
    await this.#call(path, (client, object) => client.deleteObject(object, this.#options));
  }

  async removeFolder(path: string): Promise<void> {
    await this.#call(path, (client, object) => {
      if (!object.Key) throw new Error('A bucket is never deleted.');
      return client.deleteObject({ ...object, Key: folderPrefix(object) }, this.#options);
    });
  }

  async rename(path: string, target: string): Promise<boolean> {
    const source = await this.stat(path);
    // An earlier attempt has succeeded, and only its answer was lost.
    if (!source) return (await this.stat(target)) !== undefined;
    if (source.kind === 'folder' || source.size > MAX_COPY_BYTES || path === target) return false;
    const { Bucket, Key } = this.#objectAt(path);
    const copy = { CopySource: `${Bucket}/${Key.split('/').map(encodeURIComponent).join('/')}` };
    await this.#call(target, (client, object) => client.copyObject({ ...object, ...copy }, this.#options));
    await this.remove(path);
    return true;
  }

  setModified(): Promise<void> {
    return Promise.reject(new Error('S3 keeps only the time of the upload.'));
  }

  #objectAt(path: string): S3Object {
    const [Bucket, ...parts] = (this.bucket ? this.bucket + path : path.slice(1)).split('/');
    if (!Bucket) throw new Error('The name has no bucket.');
    return { Bucket, Key: parts.join('/') };
  }

  #call<T>(path: string, work: (client: S3, object: S3Object) => Promise<T>): Promise<T> {
    const object = this.#objectAt(path);
    return this.service.call(object.Bucket, (client) => work(client, object));
  }
}

/** In Kettle's older names, such as `s3://KEY:SECRET@s3/bucket/file`, the scheme stands in the place of the bucket. */
export const openStore: OpenStore = (server, scope) => {
  const bucket = server.scheme === 'pvfs' || /^s3[an]?$/.test(server.host) ? '' : server.host;
  return new S3Store(new S3Service(accountOf(server, scope), scope.connections), bucket, scope.signal);
};
