// Times each step alone, and lists the slowest first.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { typesIn } from '../../src/sdk/registry.js';
import { stepRegistry } from '../../src/steps/registry.js';
import { fieldsOf, texts, widths, writeRows } from '../data/step-rows.js';
import { leftOut } from './left-out.js';
import { StepTimer, interfaces } from './measure.js';
import type { Recipes } from './recipe.js';
import { fieldRecipes } from './recipes/fields.js';
import { fileRecipes } from './recipes/files.js';
import { programRecipes } from './recipes/programs.js';
import { rowRecipes } from './recipes/rows.js';

interface Options {
  step?: string[];
  shape?: (keyof typeof widths)[];
  text?: (keyof typeof texts)[];
  rows?: number[];
  via?: (keyof typeof interfaces)[];
  all?: boolean;
}

interface Data {
  rows: number;
  shape: keyof typeof widths;
  text: keyof typeof texts;
}

/** A step's time cannot be told from noise when it is below this share of its sources' time. */
const NOISE = 0.1;

const keysOf = <T extends object>(object: T) => Object.keys(object) as (keyof T & string)[];
const typeOf = (recipeName: string): string => recipeName.split(' ')[0];
const recipes: Recipes = (data) =>
  Object.assign({}, ...[fieldRecipes, rowRecipes, fileRecipes, programRecipes].map((family) => family(data)));

/** The values of an option: those given, or else all with --all, or else the first. */
const chosen = <T>(options: Options, given: T[] | undefined, all: T[]): T[] =>
  given ?? (options.all ? all : all.slice(0, 1));

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

function* timings(folder: string, { rows, shape, text }: Data, options: Options) {
  const fields = fieldsOf(widths[shape]);
  writeRows(path.join(folder, 'rows.csv'), rows, fields.length, texts[text]);
  const wanted = Object.entries(recipes({ rows, fields })).filter(
    ([name]) => options.step?.some((word) => name.toLowerCase().includes(word.toLowerCase())) ?? true,
  );

  for (const via of chosen(options, options.via, keysOf(interfaces))) {
    const timer = new StepTimer(folder, fields, via);
    for (const [step, recipe] of wanted) {
      if (process.stderr.isTTY) process.stderr.write(`${step}, ${rows} ${shape} ${text} rows, ${via}\x1b[K\r`);
      try {
        const { seconds, sourceSeconds, megabytes } = timer.measure(typeOf(step), recipe);
        const noiseSeconds = NOISE * sourceSeconds;
        const stepSeconds = Math.max(seconds - sourceSeconds, noiseSeconds);
        const rate = Number((rows / stepSeconds).toPrecision(2)).toLocaleString('en');
        const shownRate = stepSeconds > noiseSeconds ? rate : `> ${rate}`;
        const cells = [step, shownRate, seconds.toFixed(2), megabytes.toFixed(), rows, shape, text, via];
        yield { stepSeconds, cells: cells.map(String) };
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

function reportStepsWithoutRecipe(): void {
  const timed = Object.keys(recipes({ rows: 0, fields: [] })).map(typeOf);
  const missing = Object.keys(typesIn(stepRegistry)).filter((type) => !timed.includes(type) && !leftOut.has(type));
  if (missing.length)
    fail(`These need a recipe in bench/steps/recipes or a reason in bench/steps/left-out.ts: ${missing.join(', ')}.`);
}

export function timeSteps(options: Options): void {
  const folder = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));

  for (const rows of chosen(options, options.rows, [1_000_000, 1000])) {
    const results = chosen(options, options.shape, keysOf(widths)).flatMap((shape) =>
      chosen(options, options.text, keysOf(texts)).flatMap((text) => [
        ...timings(folder, { rows, shape, text }, options),
      ]),
    );
    printTable([
      ['Step', 'Rows a second', 'Process s', 'Peak MB', 'Rows', 'Shape', 'Text', 'Via'],
      ...results.sort((a, b) => b.stepSeconds - a.stepSeconds).map(({ cells }) => cells),
    ]);
  }
  reportStepsWithoutRecipe();
}
