import { defineStep, fieldName, required } from '../../sdk/index.js';
import { Layout } from '../../values/layout.js';

export default defineStep({
  type: 'HadoopExitPlugin',
  name: 'MapReduce output',
  kind: 'map',
  summary: 'Puts out two fields as `outKey` and `outValue`, and drops all others.',
  settings: {
    key: required(fieldName('outkeyfieldname', { label: 'Key field', inject: 'KEY_FIELD' })),
    value: required(fieldName('outvaluefieldname', { label: 'Value field', inject: 'VALUE_FIELD' })),
  },
  flow: ({ key, value }) => ({
    keeps: [],
    makes: [
      { name: 'outKey', from: [key] },
      { name: 'outValue', from: [value] },
    ],
  }),
  layout: ({ settings: { key, value }, input }) =>
    Layout.empty.add({ ...input.find(key).field, name: 'outKey' }, { ...input.find(value).field, name: 'outValue' }),
  stateless({ settings, input }) {
    const key = input.find(settings.key).index;
    const value = input.find(settings.value).index;
    return (row) => [row[key], row[value]];
  },
});
