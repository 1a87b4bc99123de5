// Where an S3 service is and who uses it, from all the places in which Kettle and Amazon's tools keep that.
import { UnsupportedError } from '../../../../values/errors.js';
import type { NamedConnection, RemoteScope, Server } from '../store.js';
import { isTrue, vfsVariables } from '../vfs-variables.js';

const S3_CONNECTION = 'Amazon S3 Connection';

export interface S3Account {
  /** Undefined leaves the search for credentials to Amazon's client. */
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
  profile: string;
  credentialsFile: string;
  region: string;
  endpoint: string;
  isPathStyle: boolean;
}

const names = {
  used: [
    ...['accessKey', 'secretKey', 'sessionToken', 'credentialsFile', 'profileName'],
    ...['region', 'endpoint', 'pathStyleAccess'],
  ],
  harmless: ['signatureVersion'],
} as const;

/** The connection that a `pvfs:` URL names. Any other URL gets the default S3 connection, if there is one. */
function connectionOf({ scheme, host }: Server, scope: RemoteScope): NamedConnection | undefined {
  const all = scope.connections.keep('metastore', () => scope.namedConnections());
  if (scheme !== 'pvfs')
    return all.find(({ type, attributes }) => type === S3_CONNECTION && isTrue(attributes.defaultS3Config, false));
  const found = all.find(({ name }) => name === host);
  if (!found)
    throw new Error(`The metastore has no VFS connection "${host}". PENTAHO_METASTORE_FOLDER says where it is.`);
  if (found.type !== S3_CONNECTION)
    throw new UnsupportedError(`The ${found.type} "${host}"`, 'Map it to a local folder with --map-path.');
  return found;
}

export function accountOf(server: Server, scope: RemoteScope): S3Account {
  const variable = (name: string): string => scope.variables.get(name) ?? '';
  const environment = (name: string): string => variable(name) || (process.env[name] ?? '');
  const stored: Partial<Record<string, string>> = connectionOf(server, scope)?.attributes ?? {};
  // A named connection is not changed by what is set for `s3:`.
  const given = vfsVariables({ ...server, scheme: server.scheme === 'pvfs' ? 'pvfs' : 's3' }, scope, names);

  const profile = given.profilename || stored.profileName || '';
  const credentialsFile = given.credentialsfile || stored.credentialsFilePath || '';
  const ownKeys = [
    [server.login?.user, server.login?.password],
    [given.accesskey, given.secretkey, given.sessiontoken],
    [stored.accessKey, stored.secretKey, stored.sessionToken],
  ];
  const generalKeys = [
    ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'].map(environment),
    ['aws.accessKeyId', 'aws.secretKey', 'aws.sessionToken'].map(variable),
  ];
  const keys = [...ownKeys, ...(profile || credentialsFile ? [] : generalKeys)]
    .map((each) => each.map((value) => scope.secret(value ?? '')))
    .find(([id, secret]) => id && secret);

  const endpoint =
    given.endpoint || stored.endpoint || environment('AWS_ENDPOINT_URL_S3') || environment('AWS_ENDPOINT_URL');
  return {
    credentials: keys && { accessKeyId: keys[0], secretAccessKey: keys[1], sessionToken: keys[2] || undefined },
    profile: profile || (credentialsFile ? 'default' : environment('AWS_PROFILE')),
    credentialsFile,
    region: given.region || stored.region || environment('AWS_REGION') || environment('AWS_DEFAULT_REGION'),
    endpoint: !endpoint || endpoint.includes('://') ? endpoint : `https://${endpoint}`,
    isPathStyle: endpoint !== '' && isTrue(given.pathstyleaccess || (stored.pathStyleAccess ?? ''), true),
  };
}
