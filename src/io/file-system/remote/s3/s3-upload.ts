import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import type { CompletedPart } from '@aws-sdk/client-s3';
import { localFileChunks } from '../../../local-files.js';
import { tuning } from '../../../tuning.js';
import type { Part, Upload } from '../store.js';
import { statusOf, type S3Service } from './s3-service.js';

const MIN_PART_BYTES = 5 << 20;
const PART_BYTES = 8 << 20;
/** An upload may have 10,000 parts, so their size doubles after each thousand. */
const PARTS_OF_ONE_SIZE = 1000;
const GRACE_MILLIS = 2000;

export interface S3Object {
  Bucket: string;
  Key: string;
}

function contentOf({ file, size }: Part): { Body: Readable; ContentLength: number; ContentMD5: string } {
  const hash = createHash('md5');
  for (const chunk of localFileChunks(file)) hash.update(chunk);
  const Body = Readable.from(localFileChunks(file), { objectMode: false });
  return { Body, ContentLength: size, ContentMD5: hash.digest('base64') };
}

/** A multipart upload is the draft: its object appears only when it is completed. */
export class S3Upload implements Upload {
  readonly hasDraft = true;
  readonly partsAtOnce = 4;
  readonly #parts: CompletedPart[] = [];
  #id: Promise<string | undefined> | undefined;

  constructor(
    private readonly service: S3Service,
    private readonly object: S3Object,
    private readonly abortSignal: AbortSignal,
  ) {}

  partBytes(number: number): number {
    const first = Math.max(MIN_PART_BYTES, tuning.uploadPartBytes || PART_BYTES);
    return first * 2 ** Math.floor((number - 1) / PARTS_OF_ONE_SIZE);
  }

  async send(part: Part): Promise<void> {
    const { service, object, abortSignal } = this;
    const upload = part.isWhole ? undefined : { UploadId: await this.#begin(), PartNumber: part.number };
    const { ETag } = await service.call(object.Bucket, (client) => {
      const request = { ...object, ...contentOf(part) };
      const sent = upload
        ? client.uploadPart({ ...request, ...upload }, { abortSignal })
        : client.putObject(request, { abortSignal });
      return sent.finally(() => request.Body.destroy());
    });
    this.#parts[part.number - 1] = { PartNumber: part.number, ETag };
  }

  async publish(): Promise<void> {
    const { service, object, abortSignal } = this;
    const request = { ...object, UploadId: await this.#id, MultipartUpload: { Parts: this.#parts } };
    if (request.UploadId)
      await service.call(object.Bucket, (client) => client.completeMultipartUpload(request, { abortSignal }));
  }

  async discard(abortSignal: AbortSignal): Promise<void> {
    const request = { ...this.object, UploadId: await this.#id?.catch(() => undefined) };
    if (!request.UploadId) return;
    await this.service.call(request.Bucket, (client) =>
      client.abortMultipartUpload(request, { abortSignal }).catch((error: unknown) => {
        if (statusOf(error) !== 404) throw error;
      }),
    );
  }

  #begin(): Promise<string | undefined> {
    return (this.#id ??= this.#create());
  }

  /** A stop waits a little for this answer, since the upload could not be removed without its id. */
  async #create(): Promise<string | undefined> {
    const { service, object } = this;
    const late = new AbortController();
    const abortLater = (): unknown => setTimeout(() => late.abort(), GRACE_MILLIS).unref();
    this.abortSignal.addEventListener('abort', abortLater);
    try {
      const options = { abortSignal: late.signal };
      return (await service.call(object.Bucket, (client) => client.createMultipartUpload(object, options))).UploadId;
    } catch (error) {
      this.#id = undefined;
      throw error;
    } finally {
      this.abortSignal.removeEventListener('abort', abortLater);
    }
  }
}
