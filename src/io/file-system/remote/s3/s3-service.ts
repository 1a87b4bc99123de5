import { S3, type S3ClientConfig, type S3ServiceException } from '@aws-sdk/client-s3';
import { messageOf } from '../../../../values/errors.js';
import { timeLimit } from '../../../network/connection.js';
import { trustedCertificates } from '../../../network/trust.js';
import { resolveLocalPath } from '../../file-system.js';
import type { Connections } from '../connections.js';
import { CHANGED } from '../download.js';
import { isBusyStatus, isNetworkFault, PassingError } from '../retry.js';
import type { S3Account } from './s3-account.js';

/** Any region will do at first, since Amazon answers with the bucket's own. */
const FIRST_REGION = 'us-east-1';

// The client warns that its later releases drop Node 20, which says nothing about this one.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

const ignore = (): void => undefined;

export const statusOf = (error: unknown): number | undefined =>
  (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;

/** The region that the client finds by itself, in ~/.aws/config or on EC2. */
const ownRegion = (profile: string | undefined): Promise<string> =>
  new S3({ profile }).config.region().catch(() => FIRST_REGION);

function configOf(account: S3Account, region: string): S3ClientConfig {
  const { credentials, credentialsFile, endpoint } = account;
  const profile = (!credentials && account.profile) || undefined;
  const limit = timeLimit();
  const agent = { keepAlive: true, maxSockets: Infinity };
  let found: Promise<string> | undefined;
  return {
    credentials,
    profile,
    // The client hands its configuration on to what finds the credentials.
    ...(credentialsFile && { filepath: resolveLocalPath(credentialsFile) }),
    region: region || (endpoint ? FIRST_REGION : () => (found ??= ownRegion(profile))),
    endpoint: endpoint || undefined,
    forcePathStyle: account.isPathStyle,
    // The client cannot send a stream twice, so `retrying` does all retries.
    maxAttempts: 1,
    // Many other services lack the newer checksums. Every part is sent with its MD5.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: limit,
      socketTimeout: limit,
      httpAgent: agent,
      httpsAgent: { ...agent, ca: trustedCertificates() },
    },
    logger: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  };
}

function explained(error: unknown): Error {
  const { name } = error as Error;
  const status = statusOf(error);
  let message = status && status >= 300 ? `${messageOf(error).replace(/\.$/, '')} (${name}).` : messageOf(error);
  // The answer to a HEAD request has no text.
  if (/^Unknown/.test(message)) message = `The server answered with the status ${status}.`;
  if (status === 403) message += ' Check the access key, the secret key and their permissions.';
  if (status === 412) message = CHANGED;
  if (name === 'CredentialsProviderError')
    message = 'No AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.';
  const isPassing = isNetworkFault(error) || isBusyStatus(status) || /^(RequestTimeout|TimeoutError)$/.test(name);
  return new (isPassing ? PassingError : Error)(message, { cause: error });
}

/** The clients of one account, one for each region that its buckets turn out to be in. */
export class S3Service {
  readonly #regions: Map<string, string>;

  constructor(
    readonly account: S3Account,
    private readonly connections: Connections,
  ) {
    this.#regions = connections.keep(['regions', account.endpoint], () => new Map<string, string>());
  }

  /** Makes requests about a bucket, and puts their errors into plain words. */
  async call<T>(bucket: string, work: (client: S3) => Promise<T>): Promise<T> {
    const region = this.#regions.get(bucket) ?? this.account.region;
    const client = this.connections.keep(
      [this.account, region],
      () => new S3(configOf(this.account, region)),
      (each) => each.destroy(),
    );
    try {
      return await work(client);
    } catch (error) {
      const actual = (error as Partial<S3ServiceException>).$response?.headers['x-amz-bucket-region'];
      if (!actual || actual === region || this.#regions.get(bucket) === region) throw explained(error);
      this.#regions.set(bucket, actual);
      return this.call(bucket, work);
    }
  }
}
