import { defineStep, fieldName, flag, onlyIf, rowForRow, secret, usedIf } from '../../sdk/index.js';
import { invalidTextDifference } from '../shared/network/decoding.js';
import { findGpg, gpgDifference, gpgEffects, gpgHandler, gpgStreamSettings, withResultField } from '../shared/gpg.js';
import { requireNamed, textReader } from '../shared/network/fields.js';

export default defineStep({
  type: 'PGPDecryptStream',
  name: 'PGP decrypt stream',
  kind: 'transform',
  summary: "Decrypts a field's armored text, and adds the result.",
  differences: [invalidTextDifference, gpgDifference],
  settings: {
    ...gpgStreamSettings,
    passphrase: usedIf(
      ({ passphraseField }: { passphraseField?: unknown }) => passphraseField === undefined,
      secret('passhrase', { label: 'Passphrase' }),
    ),
    passphraseField: onlyIf(
      flag('passphraseFromField', { label: 'Read passphrase from field' }),
      fieldName('passphraseFieldName', { label: 'Passphrase fieldname' }),
    ),
  },
  effects: (settings) => gpgEffects(settings),
  flow: rowForRow,
  errorCode: 'PGPDecryptStreamO01',
  errorField: ({ resultField }) => resultField,
  keepsLazy: true,
  verify: ({ resultField }) => requireNamed({ 'result field': resultField }),
  start: ({ settings, step }) => findGpg(settings.gpg, step),
  layout: ({ settings, input }) => withResultField(input, settings),
  create(context) {
    const { passphrase, passphraseField } = context.settings;
    const passphraseOf = textReader(context.input, passphraseField);
    const args = ['--decrypt'];
    return {
      slowRow: gpgHandler(context, (row) => ({
        args,
        passphrase: passphraseField === undefined ? passphrase : passphraseOf(row),
      })),
    };
  },
});
