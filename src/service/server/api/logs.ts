import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Hono, type Context } from 'hono';
import { z } from 'zod';
import { ERROR_PREFIX } from '../../../sdk/log.js';
import { attempt } from '../../../values/errors.js';
import { escapeRegExp } from '../../../values/text.js';
import { zoneNamed, type Zone } from '../../../values/zone.js';
import type { LogStore } from '../../history/log-store.js';
import type { RunRecord } from '../../history/run-record.js';
import type { LogLine, LogPage } from '../protocol.js';
import type { Runner } from '../runner.js';
import { queryOf, runWith } from './requests.js';
import type { Service } from './service.js';

const SHOWN_CHARACTERS = 5000;
const STAMP = /^(\d{4})\/(\d\d)\/(\d\d) (\d\d:\d\d:\d\d) - /;

const query = z.object({
  /** Without it, the last lines are given. */
  offset: z.coerce.number().int().min(0).optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(200),
  text: z.string().max(500).optional(),
  step: z.string().optional(),
  errors: z.stringbool().optional(),
});
type Query = z.output<typeof query>;

type Numbered = [number: number, text: string];
type Found = Omit<LogPage, 'lines'> & { lines: Numbered[] };

export const logRoutes = ({ runner }: Service): Hono =>
  new Hono()
    .get('/runs/:id/log', async (context) => {
      const run = await runWith(runner, context.req.param('id'));
      const wanted = queryOf(context, query);
      const isMatch = matcherOf(wanted);
      const { logs } = runner.history;
      const found = await (isMatch ? search(logs, run.id, isMatch, wanted) : read(logs, run.id, wanted));
      return context.json({ ...found, lines: shownLines(found.lines, run) } satisfies LogPage);
    })
    .get('/runs/:id/log/last', async (context) => {
      const run = await runWith(runner, context.req.param('id'));
      const wanted = queryOf(context, query);
      const lines = await lastMatches(runner.history.logs, run.id, matcherOf(wanted) ?? (() => true), wanted.limit);
      return context.json(shownLines(lines, run));
    });

/** A run's whole log as plain text. */
export async function wholeLog(context: Context, runner: Runner, id: string): Promise<Response> {
  const run = await runWith(runner, id);
  async function* bytes(): AsyncGenerator<Buffer> {
    for await (const { text } of runner.history.logs.pieces(run.id)) yield Buffer.from(text);
  }
  const body = Readable.toWeb(Readable.from(bytes(), { objectMode: false })) as ReadableStream;
  return context.body(body, 200, { 'content-type': 'text/plain; charset=UTF-8' });
}

/** It can also test many lines at once, to tell whether any of them may match. */
type Matcher = (text: string) => boolean;

function matcherOf({ text, step, errors }: Query): Matcher | undefined {
  const patterns = [
    ...(text ? [new RegExp(escapeRegExp(text), 'i')] : []),
    ...(step ? [new RegExp(`^.{19} - ${escapeRegExp(step)}(\\.\\d+)? - `, 'm')] : []),
    ...(errors ? [new RegExp(escapeRegExp(ERROR_PREFIX))] : []),
  ];
  return patterns.length ? (lines) => patterns.every((pattern) => pattern.test(lines)) : undefined;
}

const linesOf = (text: string): string[] => text.split('\n').slice(0, -1);

async function read(logs: LogStore, id: string, { offset: wanted, limit }: Query): Promise<Found> {
  const total = await logs.length(id);
  const offset = wanted === undefined || wanted >= total ? Math.max(0, total - limit) : wanted;
  const count = Math.min(limit, total - offset);
  const lines: Numbered[] = [];
  for await (const { text } of logs.pieces(id, offset)) {
    for (const line of linesOf(text).slice(0, count - lines.length)) lines.push([offset + lines.length + 1, line]);
    if (lines.length === count) break;
  }
  return { lines, offset, matches: total, total };
}

async function search(logs: LogStore, id: string, isMatch: Matcher, { offset, limit }: Query): Promise<Found> {
  let lines: Numbered[] = [];
  let matches = 0;
  let total = 0;
  for await (const { text, endLine } of logs.pieces(id)) {
    for (const line of isMatch(text) ? linesOf(text) : []) {
      total++;
      if (!isMatch(line)) continue;
      if (offset === undefined || (matches >= offset && lines.length < limit)) lines.push([total, line]);
      matches++;
    }
    total = endLine;
    lines = lines.slice(-limit);
    // SQLite answers without waiting, so nothing else would get a turn.
    await nextTurn();
  }
  return { lines, offset: offset ?? matches - lines.length, matches, total };
}

/** It is quicker than a search, because it does not count the matches. */
async function lastMatches(logs: LogStore, id: string, isMatch: Matcher, limit: number): Promise<Numbered[]> {
  let found: Numbered[] = [];
  for await (const { text, endLine } of logs.piecesFromEnd(id)) {
    const lines = isMatch(text) ? linesOf(text) : [];
    const numbered = lines.map((line, i): Numbered => [endLine - lines.length + i + 1, line]);
    found = [...numbered.filter(([, line]) => isMatch(line)), ...found];
    if (found.length >= limit) break;
    await nextTurn();
  }
  return found.slice(-limit);
}

function shownLines(lines: Numbered[], { logZone }: RunRecord): LogLine[] {
  const zone = attempt(() => zoneNamed(logZone)) ?? zoneNamed();
  return lines.map((line) => shownLine(line, zone));
}

/** The time is taken out of the text, so that the page can show it in the reader's zone. */
function shownLine([number, line]: Numbered, zone: Zone): LogLine {
  const [stamp = '', year, month, day, clock] = STAMP.exec(line) ?? [];
  const wall = Date.parse(`${year}-${month}-${day}T${clock}Z`);
  const text = line.slice(stamp.length).replace(ERROR_PREFIX, '');
  return {
    number,
    time: stamp && !Number.isNaN(wall) ? zone.toInstant(wall) : undefined,
    text: text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text,
    isError: line.includes(ERROR_PREFIX),
  };
}
