import { defineStep, infoStep, required } from '../../sdk/index.js';
import { certainLayout, requireSameLayout } from '../shared/joins/same-layout.js';
import { sendStreams } from '../shared/rows/streams.js';

export default defineStep({
  type: 'Append',
  name: 'Append streams',
  kind: 'join',
  summary: 'Outputs all the rows of one step, and then those of another step with the same fields.',
  settings: {
    head: required(
      infoStep('head_name', { label: 'Head hop', about: 'The step whose rows come first.', inject: 'HEAD_STEP' }),
    ),
    tail: required(
      infoStep('tail_name', { label: 'Tail hop', about: 'The step whose rows come second.', inject: 'TAIL_STEP' }),
    ),
  },
  flow: () => ({ joins: 'by position' }),
  keepsLazy: true,
  start({ settings }) {
    if (!settings.head || !settings.tail) throw new Error('Both the head and the tail step must be named.');
  },
  layout: ({ settings, info }) => certainLayout([info(settings.head), info(settings.tail)]),
  expectedLayout: ({ settings, info }) => info(settings.head).materialized(),
  create: ({ settings: { head, tail }, step }) => ({
    run: async () => sendStreams(step, [head, tail], await requireSameLayout(step, [head, tail])),
  }),
});
