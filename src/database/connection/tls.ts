import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { readLocalFile } from '../../io/local-files.js';

export type TlsMode = 'off' | 'preferred' | 'required' | 'verify-ca' | 'verify-host';

export interface TlsSettings {
  mode: TlsMode;
  /** The names of PEM files, or ''. */
  files: Record<'ca' | 'cert' | 'key', string>;
}

export interface TlsOptions {
  rejectUnauthorized: boolean;
  ca?: string;
  cert?: string;
  key?: string;
}

/** Connects with TLS as the mode says. Only `preferred` goes on without it, and only if the server has none. */
export async function connectSecurely<T>(
  { mode, files }: TlsSettings,
  connect: (tls: TlsOptions | undefined) => Promise<T>,
  lacksTls: (error: Error) => boolean,
): Promise<T> {
  if (mode === 'off') return connect(undefined);
  const read = (file: string): string | undefined =>
    file ? readLocalFile(resolveLocalPath(file)).toString() : undefined;
  const certificates = { ca: read(files.ca), cert: read(files.cert), key: read(files.key) };
  try {
    return await connect({ rejectUnauthorized: mode.startsWith('verify'), ...certificates });
  } catch (error) {
    if (mode === 'preferred' && lacksTls(error as Error)) return connect(undefined);
    throw error;
  }
}
