import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import yargs from 'yargs';
import { typesIn } from '../src/sdk/registry.js';
import { stepRegistry } from '../src/steps/registry.js';
import { fieldsOf, texts, widths, writeRows } from './data.js';
import { leftOut } from './left-out.js';
import { Bench, interfaces } from './measure.js';
import type { Recipes } from './recipe.js';
import { fieldRecipes } from './recipes/fields.js';
import { fileRecipes } from './recipes/files.js';
import { programRecipes } from './recipes/programs.js';
import { rowRecipes } from './recipes/rows.js';

/** A step's time under this share of its sources' is lost in their noise. */
const NOISE = 0.1;

const keysOf = <T extends object>(object: T) => Object.keys(object) as (keyof T & string)[];
const typeOf = (recipeName: string): string => recipeName.split(' ')[0];
const recipes: Recipes = (data) =>
  Object.assign({}, ...[fieldRecipes, rowRecipes, fileRecipes, programRecipes].map((family) => family(data)));

const options = yargs(process.argv.slice(2))
  .usage('npm run bench -- [options]\n\nTimes each step alone, in CPU time. Each option takes several values.')
  .options({
    step: { type: 'string', array: true, describe: 'Only the recipes whose names hold one of these words' },
    shape: { array: true, choices: keysOf(widths), defaultDescription: 'narrow' },
    text: { array: true, choices: keysOf(texts), defaultDescription: 'ascii' },
    rows: { type: 'number', array: true, defaultDescription: '1000000' },
    via: { array: true, choices: keysOf(interfaces), defaultDescription: 'pan' },
    all: { type: 'boolean', describe: 'Every value of the options not given, and 1,000 rows too' },
  })
  .version(false)
  .strict()
  .parseSync();

const chosen = <T>(given: T[] | undefined, all: T[]): T[] => given ?? (options.all ? all : all.slice(0, 1));
const isWanted = (name: string): boolean =>
  options.step?.some((word) => name.toLowerCase().includes(word.toLowerCase())) ?? true;

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

function* timings(folder: string, rows: number, shape: keyof typeof widths, text: keyof typeof texts) {
  const fields = fieldsOf(widths[shape]);
  writeRows(path.join(folder, 'rows.csv'), rows, fields.length, texts[text]);
  for (const via of chosen(options.via, keysOf(interfaces))) {
    const bench = new Bench(folder, fields, via);
    for (const [step, recipe] of Object.entries(recipes({ rows, fields })).filter(([name]) => isWanted(name))) {
      if (process.stderr.isTTY) process.stderr.write(`${step}, ${rows} ${shape} ${text} rows, ${via}\x1b[K\r`);
      try {
        const { seconds, sourceSeconds, megabytes } = bench.measure(typeOf(step), recipe);
        const own = Math.max(seconds - sourceSeconds, NOISE * sourceSeconds);
        const rate = `${own > NOISE * sourceSeconds ? '' : '> '}${Number((rows / own).toPrecision(2)).toLocaleString('en')}`;
        const cells = [step, rate, seconds.toFixed(2), megabytes.toFixed(), rows, shape, text, via];
        yield { own, cells: cells.map(String) };
      } catch (error) {
        fail(`${step} failed: ${(error as Error).message}`);
      }
    }
  }
}

function printTable(lines: string[][]): void {
  const sizes = lines[0].map((_, i) => Math.max(...lines.map((cells) => cells[i].length)));
  for (const cells of lines)
    console.log(cells.map((cell, i) => (i ? cell.padStart(sizes[i]) : cell.padEnd(sizes[i]))).join('  '));
}

const folder = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

for (const rows of chosen(options.rows, [1_000_000, 1000])) {
  const results = chosen(options.shape, keysOf(widths)).flatMap((shape) =>
    chosen(options.text, keysOf(texts)).flatMap((text) => [...timings(folder, rows, shape, text)]),
  );
  printTable([
    ['Step', 'Rows a second', 'Process s', 'Peak MB', 'Rows', 'Shape', 'Text', 'Via'],
    ...results.sort((a, b) => b.own - a.own).map(({ cells }) => cells),
  ]);
}

const timed = Object.keys(recipes({ rows: 0, fields: [] })).map(typeOf);
const forgotten = Object.keys(typesIn(stepRegistry)).filter((type) => !timed.includes(type) && !leftOut.has(type));
if (forgotten.length)
  fail(`These need a recipe in bench/recipes or a reason in bench/left-out.ts: ${forgotten.join(', ')}.`);
