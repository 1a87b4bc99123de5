import { defineStep, expanded, fieldName, flag, onlyIf, rowForRow, usedIf } from '../../sdk/index.js';
import { findGpg, gpgDifference, gpgEffects, gpgHandler, gpgStreamSettings, withResultField } from '../shared/gpg.js';
import { requireNamed, textReader } from '../shared/network/fields.js';

export default defineStep({
  type: 'PGPEncryptStream',
  name: 'PGP encrypt stream',
  kind: 'transform',
  summary: "Encrypts a field's text for a key, and adds it as armored text.",
  differences: [gpgDifference],
  settings: {
    ...gpgStreamSettings,
    key: usedIf(
      ({ keyField }: { keyField?: unknown }) => keyField === undefined,
      expanded('keyname', { label: 'Key name' }),
    ),
    keyField: onlyIf(
      flag('keynameInField', { label: 'Read key name from field' }),
      fieldName('keynameFieldName', { label: 'Key name fieldname' }),
    ),
  },
  effects: (settings) => gpgEffects(settings),
  flow: rowForRow,
  errorCode: 'PGPEncryptStreamO01',
  errorField: ({ resultField }) => resultField,
  keepsLazy: true,
  verify: ({ key, keyField, resultField }) => requireNamed({ key: keyField ?? key, 'result field': resultField }),
  start: ({ settings, step }) => findGpg(settings.gpg, step),
  layout: ({ settings, input }) => withResultField(input, settings),
  create(context) {
    const { key, keyField } = context.settings;
    const keyOf = textReader(context.input, keyField);
    return {
      slowRow: gpgHandler(context, (row) => {
        const recipient = keyField === undefined ? key : keyOf(row);
        if (!recipient) throw new Error('The key name is empty.');
        return { args: ['--armor', '--recipient', recipient, '--encrypt'] };
      }),
    };
  },
});
