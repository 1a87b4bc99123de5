import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { confinePaths } from '../src/io/file-system/names.js';
import { check, run } from '../src/index.js';
import { allCases, casesRoot } from './support/cases/catalog.js';
import { scratch } from './support/files.js';
import { CRASH } from './support/fuzz.js';
import { mutationsOf } from './support/mutations.js';

/** `FUZZ_TIMES=100 npx vitest run test/check-mutations.test.ts` tries every mutation. */
const [times, seed] = [Number(process.env.FUZZ_TIMES ?? 1), Number(process.env.FUZZ_SEED ?? 1)];

const read = (...parts) => readFileSync(path.join(casesRoot, ...parts), 'latin1');

/** Failures that come of a file's content, a value, an Abort step, or what another file or a script does. */
const NOT_SETTINGS_ALONE = new RegExp(
  [
    /^Row (?!1:)\d+/,
    /does not exist|There is no (such )?file|No file matches|is not a valid \w+( for the mask.*)?\.$/,
    /^(Row 1: )?\S+\.\w+(:\d+)?: |is not valid JSON|not well-formed|finds no element|rows were rejected|holds no file name/,
    /failed in its step|The script failed|The formula for|The expression for|java\.lang\.|^stop here$/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** Transformations that succeed without a database, and neither remove files nor start programs. */
const cases = allCases
  .filter(({ file, spec }) => file === 'main.ktr' && !spec.database && !spec.options)
  .filter((each) => each.readExpected().exitCode === 0)
  .map(({ name }) => name)
  .filter((name) => !/<type>(ProcessFiles|ZipFile|ExecProcess|JobExecutor)</.test(read(name, 'main.ktr')));

test(
  'no file is ready that fails by its first row for a setting that is junk, empty or missing',
  { timeout: 600_000 },
  async () => {
    const all = cases.flatMap((name) => mutationsOf(read(name, 'main.ktr')).map((each) => ({ ...each, name })));
    const distinct = [...new Map(all.map((each) => [each.what, each])).values()];
    const size = Math.min(400 * times, distinct.length);
    const [chosen] = fc.sample(fc.subarray(distinct, { minLength: size, maxLength: size }), { seed, numRuns: 1 });
    onTestFinished(() => confinePaths());

    const missed = [];
    let flagged = 0;
    for (const { name, what, text } of chosen) {
      const folder = scratch();
      cpSync(path.join(casesRoot, name), folder, { recursive: true });
      const file = path.join(folder, 'main.ktr');
      writeFileSync(file, text(), 'latin1');
      confinePaths((local) => {
        const inside = path.resolve(folder, local);
        return `${inside}/`.startsWith(`${folder}/`) ? inside : path.join(folder, inside);
      });
      const { params, variables } = JSON.parse(read(name, 'case.json'));
      const before = readdirSync(folder, { recursive: true });
      const [{ status, findings }] = (await check(file, { variables })).files;
      expect(readdirSync(folder, { recursive: true }), what).toEqual(before);
      expect(
        findings.filter(({ message }) => CRASH.test(message)),
        what,
      ).toEqual([]);
      if (status !== 'ready') flagged++;
      else {
        const { failure } = await run(file, { variables, parameters: params });
        if (failure && !NOT_SETTINGS_ALONE.test(failure.message)) missed.push(`${name}: ${what}: ${failure.message}`);
      }
    }
    expect(missed).toEqual([]);
    expect(flagged).toBeGreaterThan(size / 4);
  },
);
