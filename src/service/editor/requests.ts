// The shapes of the page's requests.
import { z } from 'zod';
import type { Edit, NewValue, Offer, Trial } from '../../tools/edit/protocol.js';

const part = z.string().regex(/^(file$|node:\d+:|(hop|note|connection):\d+$)/);
const place = z.object({ x: z.number(), y: z.number() });
const text = z.string().regex(/^[\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u, {
  error: 'XML cannot hold a control character. In a setting that takes variables, write it as $[01].',
});
const texts = z.record(z.string(), z.string());

const value: z.ZodType<NewValue> = z.lazy(() =>
  z.union([text, z.boolean(), z.array(value), z.record(z.string(), value)]),
);

const edit: z.ZodType<Edit> = z.discriminatedUnion('action', [
  z.object({
    action: z.literal('set'),
    part,
    section: z.string(),
    path: z.string(),
    value,
    isTyped: z.boolean().optional(),
  }),
  z.object({ action: z.literal('get fields'), part, path: z.string() }),
  z.object({ action: z.literal('set XML'), part, xml: z.string() }),
  z.object({ action: z.literal('rename'), part, name: text }),
  z.object({ action: z.literal('add'), type: z.string(), place, at: part.optional() }),
  z.object({ action: z.literal(['add note', 'paste']), place }),
  z.object({ action: z.literal('connect'), from: part, to: part }),
  z.object({ action: z.literal('move'), places: z.record(part, place), hop: part.optional() }),
  z.object({ action: z.literal(['remove', 'copy']), parts: z.array(part) }),
  z.object({ action: z.literal('save'), overwrites: z.boolean().optional() }),
  z.object({ action: z.literal(['add connection', 'undo', 'redo', 'revert']) }),
]);

const offer: z.ZodType<Offer> = z.enum([
  'field',
  'previous step',
  'next step',
  'step',
  'connection',
  'path',
  'schema',
  'table',
  'column',
]);

const trial = z.object({
  path: z.string(),
  parameters: texts.default({}),
  mayConnect: z.boolean().default(false),
}) satisfies z.ZodType<Trial>;

export const requests = {
  file: trial,
  part: trial.extend({ part }),
  edit: trial.extend({ version: z.number(), edit }),
  offer: trial.extend({ part, offer }),
  diff: trial.extend({ against: z.enum(['saved', 'HEAD']) }),
  preview: trial.extend({ part, limit: z.int().min(1).max(10_000) }),
  run: trial.extend({ level: z.enum(['Minimal', 'Basic', 'Detailed', 'Debug', 'Rowlevel']) }),
  login: z.object({ token: z.string() }),
};
