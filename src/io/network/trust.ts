import { createHash, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { platform } from '../../values/platform.js';
import { resolveLocalPath } from '../file-system/file-system.js';
import { readLocalFile } from '../local-files.js';

export interface TrustStore {
  file: string;
  password: string;
}

const JKS_MAGIC = 0xfeedfeed;
const JKS_HEADER_BYTES = 8;
const JKS_DIGEST_BYTES = 20;
const JKS_KEY_ENTRY = 1;

function isIntact(store: Buffer, password: string): boolean {
  const hash = createHash('sha1').update(Buffer.from(password, 'utf16le').swap16()).update('Mighty Aphrodite');
  return hash.update(store.subarray(0, -JKS_DIGEST_BYTES)).digest().equals(store.subarray(-JKS_DIGEST_BYTES));
}

/** The trusted certificates of a Java key store and, as in Java, the certificate of each private key. */
function jksCertificates(store: Buffer): string[] {
  let at = JKS_HEADER_BYTES;
  function readBytes(size: number): Buffer {
    at += size;
    return store.subarray(at - size, at);
  }
  const readNumber = (size: number): number => readBytes(size).readUIntBE(0, size);
  function readCertificate(): string {
    readBytes(readNumber(2)); // Skips its type.
    return new X509Certificate(readBytes(readNumber(4))).toString();
  }

  return Array.from({ length: readNumber(4) }).flatMap(() => {
    const kind = readNumber(4);
    readBytes(readNumber(2) + 8); // Skips the alias and the date.
    if (kind !== JKS_KEY_ENTRY) return readCertificate();
    readBytes(readNumber(4)); // Skips the key.
    const chain = Array.from({ length: readNumber(4) }, readCertificate);
    return chain.slice(0, 1);
  });
}

/** The certificates to trust: a given store's, or those of `javax.net.ssl.trustStore`. Undefined means Node's own. */
export function trustedCertificates(given?: TrustStore): string[] | undefined {
  const { file, password } = given?.file
    ? given
    : {
        file: platform.property('javax.net.ssl.trustStore'),
        password: platform.property('javax.net.ssl.trustStorePassword'),
      };
  if (!file) return undefined;
  const store = readLocalFile(resolveLocalPath(file));
  if (store.includes('-----BEGIN CERTIFICATE-----')) return [store.toString()];
  if (store.length < 32 || store.readUInt32BE() !== JKS_MAGIC)
    throw new Error(`The trust store ${file} is neither JKS nor PEM. \`keytool -list -rfc\` prints one as PEM.`);
  if (password && !isIntact(store, password))
    throw new Error(`The trust store ${file} is damaged, or its password is wrong.`);
  return jksCertificates(store);
}

/** The client's own key and certificate, from a PKCS#12 or PEM file. */
export function clientIdentity(file: string, storePassword?: string, keyPassword = storePassword): ConnectionOptions {
  const store = readLocalFile(resolveLocalPath(file));
  return store.includes('-----BEGIN')
    ? { key: store, cert: store, passphrase: keyPassword }
    : { pfx: store, passphrase: storePassword };
}

/** The TLS options with which a server's certificate is checked against its name and the trusted certificates. */
export const tlsOptions = (host: string, ca = trustedCertificates()): ConnectionOptions => ({
  host,
  ca,
  ...(!isIP(host) && { servername: host }),
});

export const certificateDifference = "A server's certificate must be trusted and must carry the server's name.";
