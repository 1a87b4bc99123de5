import { availabilityDifference, requireAvailable } from '../../io/network/http.js';
import { defineStep, fieldName, integer, newField, readsUrl, rowForRow } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { ValueError } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import { openClient } from '../shared/network/http-call.js';

export default defineStep({
  type: 'WebServiceAvailable',
  name: 'Check if webservice is available',
  kind: 'transform',
  summary: "Tells whether each row's URL answers a GET with a status below 400.",
  differences: [availabilityDifference],
  settings: {
    urlField: fieldName('urlField', { label: 'URL field' }),
    resultName: newField('resultfieldname', { label: 'Result fieldname' }),
    connectTimeout: integer('connectTimeOut', { label: 'Connect timeout(ms)', default: 0 }),
    readTimeout: integer('readTimeOut', { label: 'Read timeout(ms)', default: 0 }),
  },
  effects: () => [readsUrl()],
  flow: rowForRow,
  errorCode: 'WebServiceAvailable001',
  errorField: ({ resultName }) => resultName,
  keepsLazy: true,
  verify: ({ urlField, resultName }) => requireNamed({ 'URL field': urlField, 'result field': resultName }),
  start: ({ settings: { connectTimeout, readTimeout }, step }) => openClient(step, { connectTimeout, readTimeout }),
  layout: ({ settings, input }) => input.add(field(settings.resultName, 'Boolean')),
  create({ settings: { urlField, resultName }, input, started, step }) {
    const urlOf = textReader(input, urlField);
    return {
      async slowRow(row) {
        const url = urlOf(row);
        if (!url) throw new ValueError('The URL is empty.', resultName);
        try {
          await requireAvailable(started, url);
          row.push(true);
        } catch (error) {
          step.signal.throwIfAborted();
          step.log.detailed(messageOf(error));
          row.push(false);
        }
        return row;
      },
    };
  },
});
