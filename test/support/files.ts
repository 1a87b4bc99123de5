import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder holding `files`, removed when the test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'samovar-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** Elements from an object: an array repeats its tag, a boolean is Y or N, and null is an empty element. */
export function xml(content): string {
  if (typeof content === 'boolean') return content ? 'Y' : 'N';
  if (content === null || typeof content !== 'object')
    return String(content ?? '').replace(/[<&\r]/g, (c) => `&#${c.charCodeAt(0)};`);
  return Object.entries(content)
    .flatMap(([tag, value]) => [value].flat().map((item) => `<${tag}>${xml(item)}</${tag}>\n`))
    .join('');
}

/** A .ktr. Without `hops`, each step feeds the next. Other keys, such as `connection`, go in the root. */
export function ktr(steps, { hops = undefined, info = {}, ...rest } = {}) {
  const pairs = hops ?? steps.slice(1).map((step, i) => [steps[i].name, step.name]);
  const order = { hop: pairs.map(([from, to]) => ({ from, to, enabled: true })) };
  const step = steps.map((each, i) => ({ GUI: { xloc: 100 + 150 * i, yloc: 100, draw: true }, ...each }));
  return xml({ transformation: { info: { name: 'test', ...info }, order, step, ...rest } });
}

/** A .kjb with a Start entry. A hop is [from, to, 'always' | 'success' | 'failure']; without `hops`, each leads to the next. */
export function kjb(entries, { hops = undefined, ...rest } = {}) {
  const entry = [{ name: 'Start', type: 'SPECIAL', start: true }, ...entries];
  const triples = hops ?? entries.map(({ name }, i) => [entry[i].name, name, i ? 'success' : 'always']);
  const hop = triples.map(([from, to, when = 'success']) => ({
    from,
    to,
    evaluation: when !== 'failure',
    unconditional: when === 'always',
  }));
  return xml({ job: { name: 'test', entries: { entry }, hops: { hop }, ...rest } });
}

/** A Data grid. A field is 'name', 'name:Type' or 'name:Type:mask'. */
export function grid(name, fields, rows) {
  const field = fields.map((each) => {
    const [fieldName, type = 'String', ...mask] = each.split(':');
    return { name: fieldName, type, format: mask.join(':') };
  });
  return { name, type: 'DataGrid', fields: { field }, data: { line: rows.map((item) => ({ item })) } };
}

export const contentOf = (folder, name = 'out.txt') => readFileSync(path.join(folder, name), 'utf8');

/** For `ktr`'s other keys: sends a step's rejected rows to the step `bad`, with their description and code. */
export const rejecting = (source_step) => ({
  step_error_handling: {
    error: {
      source_step,
      target_step: 'bad',
      is_enabled: true,
      descriptions_valuename: 'why',
      codes_valuename: 'code',
    },
  },
});
