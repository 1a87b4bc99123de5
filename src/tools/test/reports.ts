import path from 'node:path';
import { markup } from '../../formats/html.js';
import { duration, printable, table } from '../reports/table.js';
import type { Coverage } from './observation.js';
import type { TestResult } from './run-test.js';

const nameOf = (file: string): string => path.relative('', file);

function statusOf({ problems, updated }: TestResult): string {
  if (problems.length) return 'FAIL';
  return updated ? 'updated' : 'ok';
}

export function resultText(result: TestResult): string {
  const { file, problems, seconds } = result;
  return [
    `${statusOf(result).padEnd(7)} ${nameOf(file)} (${duration(seconds)})`,
    ...problems.map((line) => `  ${line}`),
    '',
  ]
    .map(printable)
    .join('\n');
}

export function coverageText(coverage: Coverage): string {
  const rows = [...coverage].map(([file, nodes]) => {
    const missed = [...nodes].filter(([, covered]) => !covered).map(([name]) => name);
    return [nameOf(file), `${nodes.size - missed.length}/${nodes.size}`, missed.join(', ')];
  });
  return `\n${table([['File', 'Covered', 'No row passed, or never ran'], ...rows], 'lr').join('\n')}\n`;
}

export function junitXml(results: readonly TestResult[]): string {
  const failures = results.filter(({ problems }) => problems.length).length;
  const cases = results.map(
    ({ file, seconds, problems }) =>
      markup`  <testcase classname="${path.dirname(nameOf(file))}" name="${path.basename(file)}" time="${seconds.toFixed(3)}">${
        problems.length > 0 && markup`<failure message="${problems[0]}">${problems.join('\n')}</failure>`
      }</testcase>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="samovar" tests="${results.length}" failures="${failures}">\n${cases}</testsuite>\n`
    .text;
}

export function testJson(tests: readonly TestResult[], coverage: Coverage): string {
  const files = [...coverage].map(([file, steps]) => ({ file, steps: Object.fromEntries(steps) }));
  return `${JSON.stringify({ tests, coverage: files })}\n`;
}
