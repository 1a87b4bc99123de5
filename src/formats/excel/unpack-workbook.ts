import { CompoundFile } from './compound-file.js';
import { isEncrypted } from './xls/xls-reader.js';

/** Excel encrypts a workbook that is only protected against changes with this password, and opens it without asking. */
const BUILT_IN_PASSWORD = 'VelvetSweatshop';

export interface UnpackedWorkbook {
  /** A zip file, or the stream of records of an .xls workbook. */
  format: 'zip' | 'records';
  bytes: Buffer;
}

/** Takes the workbook out of a compound file, and decrypts it if necessary. Returns undefined for a wrong password. */
export async function unpackWorkbook(bytes: Buffer, password: string): Promise<UnpackedWorkbook | undefined> {
  const file = new CompoundFile(bytes);
  const passwords = password ? [password, BUILT_IN_PASSWORD] : [BUILT_IN_PASSWORD];

  const encryptionInfo = file.stream('EncryptionInfo');
  const encryptedZip = file.stream('EncryptedPackage');
  if (encryptionInfo && encryptedZip) {
    const { decryptPackage } = await import('./decryption/xlsx-decryption.js');
    const zip = decryptPackage(encryptionInfo, encryptedZip, passwords);
    return zip && { format: 'zip', bytes: zip };
  }

  // Excel 5.0 and 95 name the stream Book.
  const records = file.stream('/Workbook') ?? file.stream('/Book');
  if (!records) throw new Error('it has no Workbook stream');
  if (isEncrypted(records)) {
    const { decryptRecords } = await import('./decryption/xls-decryption.js');
    if (!decryptRecords(records, passwords)) return undefined;
  }
  return { format: 'records', bytes: records };
}
