import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { run } from '../dist/index.js';
import { installDates } from '../src/languages/javascript/rhino/dates.js';
import { withPlatform, withPlatformSync } from '../src/tools/run/run-platform.js';
import { platform } from '../src/values/platform.js';
import { grid, kjb, ktr, scratch } from './support/files.js';

const places = [
  { zone: 'Asia/Tokyo', locale: 'en_US', hour: 21, month: 'January', number: '1,234.0', keepsEmpty: 'N' },
  { zone: 'America/Sao_Paulo', locale: 'pt_BR', hour: 9, month: 'Janeiro', number: '1.234,0', keepsEmpty: 'Y' },
  { zone: 'GMT-03:30', locale: 'es_ES', hour: 8, month: 'enero', number: '1.234,0', keepsEmpty: 'N' },
];
const NOON_UTC = Date.UTC(2024, 0, 15, 12);

function optionsOf({ zone, locale, keepsEmpty }, folder, variables = {}) {
  const [language, country] = locale.split('_');
  return {
    paths: { 'D:\\data': folder },
    variables: {
      'user.timezone': zone,
      'user.language': language,
      'user.country': country,
      KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL: keepsEmpty,
      ...variables,
    },
  };
}

const asText = (name, mask) => ({ name, type: 'String', conversion_mask: mask });
const masks = {
  name: 'masks',
  type: 'SelectValues',
  fields: { meta: [asText('at', 'MMMM H'), asText('n', '#,##0.0')] },
};
const script = (name, source, fields) => ({
  name,
  type: 'ScriptValueMod',
  compatible: false,
  script: source,
  fields: { field: fields.map((each) => ({ name: each, type: 'String' })) },
});
const output = {
  name: 'write',
  type: 'TextFileOutput',
  separator: ';',
  format: 'UNIX',
  file: { name: 'D:\\data\\out' },
};

test('runs that take turns row by row each keep their zone, locale, switches and paths', async () => {
  const javaClass = `import java.text.SimpleDateFormat;
    public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
      Object[] row = getRow();
      if (row == null) { setOutputDone(); return false; }
      row = createOutputRow(row, data.outputRowMeta.size());
      get(Fields.Out, "java").setValue(row, new SimpleDateFormat("MMMM H").format(get(Fields.In, "at").getDate(row)));
      putRow(data.outputRowMeta, row);
      return true;
    }`;
  const steps = [
    { name: 'in', type: 'Injector' },
    script('js', 'var js = at.getHours() + " " + new Date(2024, 0, 15, at.getHours(), at.getMinutes()).getTime();', [
      'js',
    ]),
    {
      name: 'java',
      type: 'UserDefinedJavaClass',
      clear_result_fields: false,
      definitions: { definition: { class_type: 'TRANSFORM_CLASS', class_name: 'Processor', class_source: javaClass } },
      fields: { field: { field_name: 'java', field_type: 'String' } },
    },
    { name: 'f', type: 'Formula', formula: { field_name: 'f', formula_string: 'HOUR([at])', value_type: 'Integer' } },
    { name: 'if', type: 'IfNull', selectFields: true, fields: { field: { name: 'empty', value: 'null' } } },
    masks,
    output,
  ];
  const file = `${scratch({ 'a.ktr': ktr(steps) })}/a.ktr`;
  const fields = Object.entries({ at: 'Date', n: 'Number', empty: 'String' }).map(([name, type]) => ({ name, type }));
  const order = [];
  const zonesOfProcess = new Set();

  const results = await Promise.all(
    places.map(async (place, index) => {
      const folder = scratch();
      const rows = [];
      // No run gets its next row before every run has put out the last one.
      async function* inTurns() {
        for (let turn = 0; turn < 3; turn++) {
          yield { at: NOON_UTC, n: 1234, empty: '' };
          while (order.length < (turn + 1) * places.length) await new Promise((resolve) => setTimeout(resolve, 5));
          zonesOfProcess.add(process.env.TZ);
        }
      }
      const report = await run(file, {
        ...optionsOf(place, folder),
        inputs: { in: { fields, rows: inTurns() } },
        outputs: { in: () => order.push(index), masks: (batch) => rows.push(...batch) },
      });
      expect(report.failure).toBeUndefined();
      return { rows, written: readFileSync(`${folder}/out`, 'utf8') };
    }),
  );

  expect([...zonesOfProcess]).toEqual(['UTC']);
  for (const [index, { hour, month, number, keepsEmpty }] of places.entries()) {
    const at = `${month} ${hour}`;
    const row = {
      at,
      n: number,
      empty: keepsEmpty === 'Y' ? '' : 'null',
      js: `${hour} ${NOON_UTC}`,
      java: at,
      f: hour,
    };
    expect(results[index]).toEqual({ rows: [row, row, row], written: expect.stringContaining(`${at};${number};`) });
  }
});

test('runs share the worker threads', async () => {
  const columns = [
    { name: 'at', type: 'Date', format: 'yyyy-MM-dd HH:mmZ' },
    { name: 'n', type: 'Number' },
  ];
  const steps = [
    {
      name: 'in',
      type: 'CsvInput',
      filename: 'D:\\data\\in.csv',
      separator: ';',
      header: false,
      fields: { field: columns },
    },
    script('js', 'var js = at.getHours() + " " + date2str(at, "MMMM H");', ['js']),
    masks,
    output,
  ];
  const file = `${scratch({ 'a.ktr': ktr(steps) })}/a.ktr`;
  const threads = { SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_THREADS: '3', SAMOVAR_CHUNK_BYTES: '300' };
  await Promise.all(
    places.map(async (place) => {
      const folder = scratch({ 'in.csv': '2024-01-15 12:00+0000;1234\n'.repeat(2000) });
      expect((await run(file, optionsOf(place, folder, threads))).failure).toBeUndefined();
      const at = `${place.month} ${place.hour}`;
      const lines = readFileSync(`${folder}/out`, 'utf8').trim().split('\n').slice(-2000);
      expect([...new Set(lines)]).toEqual([`${at};${place.number};${place.hour} ${at}`]);
    }),
  );
});

test("a job's log file and its script follow the run, also on a thread that another run started", async () => {
  const folder = scratch({
    'child.ktr': ktr([grid('in', ['n'], [[1]]), { name: 'out', type: 'Dummy' }]),
    'a.kjb': kjb([
      // A script that sleeps gets a thread of its own, which sends the property back to its run.
      {
        name: 'set',
        type: 'EVAL',
        script:
          'java.lang.Thread.sleep(1); java.lang.System.setProperty("P", "" + new Date(43200000).getHours()); true;',
      },
      { name: 'get', type: 'EVAL', script: 'parent_job.setVariable("H", java.lang.System.getProperty("P")); true;' },
      {
        name: 'child',
        type: 'TRANS',
        filename: '${Internal.Entry.Current.Directory}/child.ktr',
        set_logfile: true,
        logfile: 'D:\\data\\hour${H}',
        logext: 'log',
      },
    ]),
  });
  for (const order of [places, places.toReversed()]) {
    await Promise.all(
      order.map(async (place) => {
        const own = scratch();
        const started = Date.now();
        expect((await run(`${folder}/a.kjb`, { ...optionsOf(place, own), onLog() {} })).failure).toBeUndefined();
        const logged = Date.parse(`${readFileSync(`${own}/hour${place.hour}.log`, 'utf8').slice(0, 19)} UTC`);
        const offsetHours = place.zone === 'GMT-03:30' ? -3.5 : place.hour - 12;
        expect(Math.round((logged - started) / 1_800_000) / 2).toBe(offsetHours);
      }),
    );
  }
});

test('the frozen clock and the seed belong to a run', async () => {
  const draw = (seed, frozenAt) =>
    withPlatform({ properties: {}, seed, frozenAt }, async () => {
      const first = platform.random();
      await new Promise((resolve) => setTimeout(resolve, 1));
      return [first, platform.random(), platform.now()];
    });
  const alone = [await draw(1, 1000), await draw(2, 2000)];
  expect(await Promise.all([draw(1, 1000), draw(2, 2000)])).toEqual(alone);
  expect(alone.map((values) => values[2])).toEqual([1000, 2000]);
  expect(alone[0][0]).not.toBe(alone[1][0]);
});

describe("a script's dates in a zone of their own are those of a process in that zone", () => {
  const probe = `(() => {
    const seen = [];
    const parts = ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'];
    const show = (date) => seen.push([date.getTime(), date.toDateString(), date.getDay(), date.getYear(),
      date.getTimezoneOffset(), ...parts.map((part) => date['get' + part]())].join());
    const days = [[2024, 2, 10], [2024, 10, 3], [2024, 3, 7], [2024, 9, 6], [2018, 10, 4], [2018, 1, 17], [2011, 11, 30],
      [1883, 10, 18], [1900, 0, 1], [99, 0, 1], [-50, 5, 5], [2100, 2, 14], [99999, 8, 13], [NaN, 0, 1]];
    for (const day of days) {
      for (let minutes = -60; minutes <= 1500; minutes += 30) {
        const date = new Date(...day, 0, minutes);
        show(date);
        show(new Date(Date.UTC(...day, 0, minutes)));
        for (const part of [...parts, 'Year']) {
          const copy = new Date(date.getTime());
          seen.push(String(copy['set' + part](2, ...(minutes % 60 ? [3] : []))));
        }
      }
    }
    seen.push(new Date(0) instanceof Date, new Date(0).constructor === Date, typeof Date());
    return JSON.stringify(seen);
  })()`;

  test.each(['America/New_York', 'America/Sao_Paulo', 'Australia/Lord_Howe', 'Pacific/Apia', 'Asia/Kolkata'])(
    '%s',
    (TZ) => {
      const expected = execFileSync(process.execPath, ['-p', probe], { env: { TZ }, encoding: 'utf8' });
      const global = runInNewContext('globalThis');
      withPlatformSync({ properties: { 'user.timezone': TZ } }, () => installDates(global));
      expect(JSON.parse(global.eval(probe))).toEqual(JSON.parse(expected));
    },
  );
});
