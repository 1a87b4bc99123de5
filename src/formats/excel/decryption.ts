import { compound } from './compound-file.js';
import { decryptRecords } from './xls-decryption.js';
import { decryptPackage } from './xlsx-decryption.js';

/** Excel encrypts a workbook that is only protected against changes with this, and opens it without asking. */
const BUILT_IN_PASSWORD = 'VelvetSweatshop';

/** Gives the zip file or the stream of records in an encrypted compound file, or undefined if the password is wrong. */
export function decryptWorkbook(bytes: Buffer, password: string): Buffer | undefined {
  const container = compound.read(bytes, { type: 'buffer' });
  function streamNamed(name: string): Buffer | undefined {
    const found = compound.find(container, name);
    return found ? Buffer.from(found.content) : undefined;
  }
  const passwords = password ? [password, BUILT_IN_PASSWORD] : [BUILT_IN_PASSWORD];
  const [info, encrypted] = [streamNamed('EncryptionInfo'), streamNamed('EncryptedPackage')];
  if (info && encrypted) return decryptPackage(info, encrypted, passwords);
  const records = streamNamed('Workbook') ?? streamNamed('Book');
  return records && decryptRecords(records, passwords) ? records : undefined;
}
