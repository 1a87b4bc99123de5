import { importOptional } from '../../optional-packages.js';
import type { Provider } from '../provider.js';
import { remoteSchemes, type RemoteScheme } from '../remote-names.js';
import { RemoteProvider } from './remote-provider.js';
import type { OpenStore, RemoteScope } from './store.js';

type Load = () => Promise<{ openStore: OpenStore }>;

const s3: Load = () => import('./s3/s3-store.js');
const ftp: Load = () => import('./ftp-store.js');
const http: Load = () => import('./http-store.js');
const sftp: Load = () => import('./sftp-store.js');

const stores: Record<RemoteScheme, Load> = { s3, s3a: s3, s3n: s3, pvfs: s3, sftp, ftp, ftps: ftp, http, https: http };

export async function remoteProvider(scheme: RemoteScheme, scope: RemoteScope): Promise<Provider> {
  const { openStore } = await importOptional(remoteSchemes[scheme], stores[scheme]);
  return new RemoteProvider(openStore, scope);
}
