import { defineStep, fieldName, integer, text } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { availabilityDifference, requireAvailable } from '../../io/network/http.js';
import { field } from '../../values/field.js';
import { ValueError } from '../../values/value.js';
import { requireNamed, textReader } from '../shared/network/fields.js';
import { openClient } from '../shared/network/http-call.js';

export default defineStep({
  type: 'WebServiceAvailable',
  summary: "Tells whether each row's URL answers a GET with a status below 400.",
  differences: [availabilityDifference],
  settings: {
    urlField: fieldName('urlField'),
    resultName: text('resultfieldname'),
    connectTimeout: integer('connectTimeOut', { default: 0, about: 'In milliseconds, as the read time-out is.' }),
    readTimeout: integer('readTimeOut', { default: 0 }),
  },
  reaches: () => ['network'],
  errorCode: 'WebServiceAvailable001',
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
