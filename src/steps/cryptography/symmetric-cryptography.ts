import { bytesOfHex, hexOf } from '../../languages/jdk/codecs.js';
import { Cipher, DECRYPT_MODE, ENCRYPT_MODE } from '../../languages/jdk/crypto/ciphers.js';
import { Key } from '../../languages/jdk/crypto/keys.js';
import '../../languages/jdk/exceptions.js';
import { decoded, signedBytes, unsignedBytes } from '../../languages/jdk/strings.js';
import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  newField,
  onlyIf,
  required,
  rowForRow,
  secret,
  usedIf,
  type PureContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { decryptPassword } from '../../project/secrets.js';
import { field } from '../../values/field.js';
import { ValueError, type Row } from '../../values/value.js';

const schema = {
  operation: choice('operation_type', ['encrypt', 'decrypt'], { label: 'Operation', otherwise: 'encrypt' }),
  algorithm: choice('algorithm', ['DES', 'DESede', 'AES'], { label: 'Algorithm' }),
  scheme: expanded('schema', {
    label: 'Scheme',
    about: 'A transformation as Java names it, such as `AES/ECB/PKCS5Padding`.',
  }),
  key: usedIf(
    ({ keyField }: { keyField?: string }) => keyField === undefined,
    required(secret('secretKey', { label: 'Secret key', about: 'The key in hexadecimal.' })),
  ),
  keyField: onlyIf(
    flag('secretKeyInField', { label: 'Secret key is defined in a field' }),
    required(fieldName('secretKeyField', { label: 'Secret key field' })),
  ),
  isKeyBinary: flag('readKeyAsBinary', { label: 'Read key as binary' }),
  messageField: required(fieldName('messageField', { label: 'Message field' })),
  resultField: required(newField('resultfieldname', { label: 'Result fieldname' })),
  isResultBinary: flag('outputResultAsBinary', { label: 'Output result as binary' }),
};

type Settings = SettingsOf<typeof schema>;

const cipherFor = ({ scheme, algorithm }: Settings): Cipher => new Cipher(scheme || algorithm);

function keyReader({
  settings: { key, keyField, isKeyBinary },
  input,
  step,
}: PureContext<Settings, undefined>): (row: Row) => Int8Array {
  if (keyField === undefined) return () => bytesOfHex(key);
  const column = input.find(keyField);
  const readBytes = column.readerAs('Binary');
  const readText = column.readerAs('String');
  return (row) =>
    isKeyBinary
      ? signedBytes(readBytes(row) ?? new Uint8Array())
      : bytesOfHex(decryptPassword(step.variables.expand(readText(row) ?? '')));
}

export default defineStep({
  type: 'SymmetricCryptoTrans',
  name: 'Symmetric cryptography',
  kind: 'map',
  summary: 'Encrypts a field to hexadecimal text or bytes with DES, triple DES or AES, or decrypts such text.',
  differences: [
    'A scheme with another mode than ECB is refused. Kettle does not keep its random IV, so nothing can decrypt the result.',
  ],
  settings: schema,
  flow: rowForRow,
  errorCode: 'EncDecr001',
  verify(settings) {
    if (/\/(?!ECB)\w+\//i.test(settings.scheme))
      throw new Error(`The scheme ${settings.scheme} needs an IV, which the step cannot keep.`);
    if (!settings.scheme.includes('${')) cipherFor(settings);
  },
  layout: ({ settings, input }) =>
    input.add(field(settings.resultField, settings.isResultBinary ? 'Binary' : 'String')),
  stateless(context) {
    const { settings, input } = context;
    const encrypts = settings.operation === 'encrypt';
    const cipher = cipherFor(settings);
    const keyOf = keyReader(context);
    const column = input.find(settings.messageField);
    const read = encrypts ? column.readerAs('Binary') : column.readerAs('String');
    const asText = encrypts ? hexOf : decoded;
    return (row) => {
      const message = read(row);
      if (message === null) throw new ValueError(`The field "${settings.messageField}" is null.`);
      cipher.start(encrypts ? ENCRYPT_MODE : DECRYPT_MODE, new Key('SecretKeySpec', keyOf(row), settings.algorithm));
      const result = cipher.finish(typeof message === 'string' ? bytesOfHex(message) : signedBytes(message));
      row.push(settings.isResultBinary ? unsignedBytes(result) : asText(result));
      return row;
    };
  },
});
