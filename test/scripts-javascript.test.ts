import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { isStateless } from '../src/languages/javascript/row-script.js';
import { checkScript } from '../src/languages/javascript/script.js';
import { field } from '../src/values/field.js';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run, start } from './support/run.js';
import { script } from './support/scripts.js';

const numbers = grid('in', ['n:Integer'], [['1'], ['2'], ['3']]);
const fields = ['s', 'n:Integer', 'blank', 'opened:Date:yyyy-MM-dd', 'closed:Date:yyyy-MM-dd'];
const oneRow = grid('in', fields, [['ann', '0', null, '2024-02-28', '2024-03-01']]);

describe('as in Rhino', () => {
  test.each([
    ['[typeof s, s == "ann", s === "ann", n ? "truthy" : "falsy", blank]', 'object,true,false,truthy,'],
    ['[parseInt("010"), parseInt("08"), parseInt("0x1f"), parseInt("08", 10)]', '8,NaN,31,8'],
    [
      '[typeof require, typeof process, typeof console, typeof "".startsWith]',
      'undefined,undefined,undefined,undefined',
    ],
    ['new java.lang.String("a") == new java.lang.String("a")', 'true'],
    ['new java.lang.String(s).replaceAll("n+", "_").toUpperCase().slice(-1)', '_'],
    ['java.lang.String.format("%05.1f|%-4s|", 2.25, s)', '002.3|ann |'],
    ['new java.math.BigDecimal("1.005").setScale(2, java.math.RoundingMode.HALF_UP)', '1.01'],
    [
      'java.time.LocalDate.parse("2024-01-31").plusMonths(1).format(java.time.format.DateTimeFormatter.ofPattern("d MMM uuuu"))',
      '29 Feb 2024',
    ],
    ['(function () { with (JavaImporter(java.util)) return new ArrayList().size(); })()', '0'],
    ['new XML("<a><b id=\'1\'>x</b><c><b id=\'2\'>y</b></c></a>")..b.(@id == "2").text()', 'y'],
    [
      '<a id={n} k="{/>">\n<b>{s + "<&"}</b>{<c/>}</a>.toXMLString()',
      '<a id="0" k="{/>">\n  <b>ann&lt;&amp;</b>\n  <c/>\n</a>',
    ],
    [
      '(x = <p:a xmlns:p="u" xmlns="v"><p:b>1</p:b><b>2</b></p:a>, u = new Namespace("u"), [x.u::b, x..*::b.length(), x.b.length()])',
      '1,2,0',
    ],
    ['0; default xml namespace = "v"; result = new XML("<a xmlns=\'v\'><b>2</b></a>").b', '2'],
    ['[getDigitsOnly("") === null, removeDigits("") === null, protectXMLCDATA("")]', 'true,true,'],
    ['[isNum(opened), isNum(new Date()), indexOf("a", undefined), substr(s, 1, undefined)]', 'false,true,-1,'],
    ['[year(undefined) === undefined, dateAdd(undefined, "d", null) === null]', 'true,true'],
    ['eval("var made = 2; made * 2") + made', '6'],
    ['decode(s, "bob", 1, "ann", 2, 3) + lpad(n, "0", 3) + date2str(dateAdd(opened, "wd", 7), "MM-dd")', '200003-08'],
  ])('%s', async (expression, expected) => {
    const { rows, log } = await run(ktr([oneRow, script(`var result = ${expression};`, ['result'])]));
    expect(rows.js[0]?.at(-1), log).toBe(expected);
  });

  test.each([
    ['x.b = "<"; x.@id = 7; x.c.d.@["k"] = s', '<a id="7"><b>&lt;</b><c><d k="ann"/></c></a>'],
    ['x.b += <b>3</b>; x.b[0] = 0; delete x.b[1]', '<a><b>0</b><b>3</b></a>'],
    [
      'x.b[x.b.length()] = 3; for each (var b in x.b) b.@n = b.childIndex()',
      '<a><b n="0">1</b><b n="1">2</b><b n="2">3</b></a>',
    ],
    ['var c = <c/>; x.appendChild(c); c.setChildren("t"); x.copy().b = 9', '<a><b>1</b><b>2</b><c>t</c></a>'],
    ['x.insertChildBefore(x.b[1], <i/> + <j/>); x.replace(0, <r/>); delete x.b; x.setName("z")', '<z><r/><i/><j/></z>'],
  ])('E4X changes: %s', async (change, expected) => {
    const source = `var x = <a><b>1</b><b>2</b></a>; ${change}; var result = x.toXMLString().replace(/\\n */g, '');`;
    const { rows, log } = await run(ktr([oneRow, script(source, ['result'])]));
    expect(rows.js[0]?.at(-1), log).toBe(expected);
  });

  test("Kettle's faults with dates, collections and nulls are put right", async () => {
    const input = grid('in', [...fields, 'x:Number'], [[...oneRow.data.line[0].item, '2.75']]);
    const main = `var list = new java.util.ArrayList(); list.add('ann');
      var result = [closed > opened, (closed - opened) / 864e5, list.contains(s), isEmpty(blank), isMailValid(blank), trunc(x),
        java.util.regex.Pattern.matches('a.*', s)]`;
    expect((await run(ktr([input, script(main, ['result'])]))).rows.js[0].at(-1)).toBe('true,2,true,true,false,2,true');
  });

  test.each(['upper(x)', 'lpad(x, "0", 3)', 'num2str(x)', 'replace(x, "a", "b")'])(
    '%s fails for undefined, and does not write that word',
    async (call) => {
      const { ok, log } = await run(ktr([oneRow, script(`var x; var result = ${call}`, ['result'])]));
      expect([ok, log]).toEqual([false, expect.stringContaining('is undefined')]);
    },
  );

  test("a Java string in Kettle's own date form is a Date result", async () => {
    const main = `var day = new java.text.SimpleDateFormat('yyyy/MM/dd HH:mm:ss.SSS').format(closed)`;
    const [row] = (await run(ktr([oneRow, script(main, ['day:Date'])]))).rows.js;
    expect(row[5]).toBe(row[4]);
  });

  test("a field's name is never read as code", async () => {
    const name = 'a"];throw 1;//';
    const { rows } = await run(
      ktr([grid('in', [name], [['x']]), script(`var result = this['${name}'] + 1`, ['result'])]),
    );
    expect(rows.js).toEqual([['x', 'x1']]);
  });

  test('compatibility mode changes fields in place', async () => {
    const { rows } = await run(ktr([numbers, script('n.setValue(n.getInteger() * 2)', [], { compatible: true })]));
    expect(rows.js).toEqual([['2'], ['4'], ['6']]);
  });
});

describe.each([
  ['on the thread of the run', ''],
  ['on a thread of its own', 'while (false);'],
])('%s', (_, loop) => {
  test('one scope lives from the start script to the end script', async () => {
    const last = 'var sum = createRowCopy(2); sum[0] = total; sum[1] = null; putRow(sum);';
    const main = `${loop} total += n; var trans_Status = n == 2 ? SKIP_TRANSFORMATION : CONTINUE_TRANSFORMATION;`;
    const { rows } = await run(ktr([numbers, script(main, ['total:BigNumber'], { first: 'var total = 0', last })]));
    expect(rows.js).toEqual([
      ['1', '1.0'],
      ['3', '6.0'],
      ['6', null],
    ]);
  });

  test('a failure names the row and the line', async () => {
    const { ok, log } = await run(
      ktr([numbers, script(`${loop} writeToLog(n);\nif (n == 2) throw new Error('bad');`)]),
    );
    expect([ok, log]).toEqual([false, expect.stringContaining('Row 2: The script failed in line 2: bad')]);
  });

  test('a row that fails goes down the error hop', async () => {
    const error = { source_step: 'js', target_step: 'bad', is_enabled: true, codes_valuename: 'code' };
    const steps = [numbers, script(`${loop} writeToLog(n); if (n == 2) throw 'no';`), { name: 'bad', type: 'Dummy' }];
    const { rows } = await run(ktr(steps, { step_error_handling: { error } }));
    expect([rows.js, rows.bad]).toEqual([[['1'], ['3']], [['2', 'SCR-001']]]);
  });

  test('ABORT ends the run without an error', async () => {
    const { ok, rows } = await run(ktr([numbers, script(`${loop} trans_Status = n > 1 ? ABORT_TRANSFORMATION : 0`)]));
    expect([ok, rows.js]).toEqual([true, [['1']]]);
  });

  test('an entry sets variables and result rows for the next', async () => {
    const kettle = 'Packages.org.pentaho.di.core';
    const first = `${loop} var row = new ${kettle}.RowMetaAndData(); row.addValue('id', 5, 4);
      previous_result.getRows().add(row); parent_job.setVariable('N', 42); true`;
    const second = "rows[0].getInteger('id', 0) == 4 && parent_job.getVariable('N').length() == 2 && errors";
    const { entries } = await run(
      kjb([
        { name: 'a', type: 'EVAL', script: first },
        { name: 'b', type: 'EVAL', script: `${second} == 0` },
      ]),
    );
    expect(entries.slice(1)).toEqual([
      ['a', true],
      ['b', true],
    ]);
  });
});

describe('a script that waits or never ends', () => {
  const endless = "touch(getVariable('DIR', '') + '/began'); for (;;) try { while (true); } catch (e) {}";
  const began = (folder) => vi.waitUntil(() => existsSync(path.join(folder, 'began')), { timeout: 60_000 });

  test("stalls no other step, and ends at the run's signal", async () => {
    const [folder, controller] = [scratch(), new AbortController()];
    const other = {
      ...script("touch(getVariable('DIR', '') + '/other')", [], { first: 'java.lang.Thread.sleep(50)' }),
      name: 'other',
    };
    const steps = [numbers, script(endless), { ...numbers, name: 'in 2' }, other];
    const done = run(
      ktr(steps, {
        hops: [
          ['in', 'js'],
          ['in 2', 'other'],
        ],
      }),
      { folder, signal: controller.signal },
    );
    await began(folder);
    await vi.waitUntil(() => existsSync(path.join(folder, 'other')), { timeout: 60_000 });
    controller.abort();
    expect((await done).result.stopped).toBe(true);
  }, 60_000);

  test('ends at SIGTERM, in a job too', async () => {
    const source = "new java.io.File('began').createNewFile(); while (true);";
    const folder = scratch({ 'main.kjb': kjb([{ name: 'spin', type: 'EVAL', script: source }]) });
    const { child, done } = start('kitchen', ['-file=main.kjb'], { cwd: folder });
    await began(folder);
    child.kill('SIGTERM');
    expect(await done).toMatchObject({ code: 143, stdout: expect.stringContaining('Finished job entry [spin]') });
  }, 60_000);

  test('fireToDB gives rows, and an error that the script can catch', async () => {
    const folder = scratch();
    const main =
      "var twice = fireToDB('db', 'SELECT 2 * ' + n)[0][0]; try { fireToDB('db', 'SELECT nothing'); } catch (e) { var caught = true }";
    const connection = { name: 'db', type: 'SQLITE', access: 'Native', database: path.join(folder, 'test.db') };
    const { rows, log } = await run(ktr([numbers, script(main, ['twice:Integer', 'caught:Boolean'])], { connection }), {
      folder,
    });
    expect(rows.js[2], log).toEqual(['3', '6', true]);
  });
});

test('a file that a script leaves open is whole', async () => {
  const first = "var out = new java.io.BufferedWriter(new java.io.FileWriter(getVariable('DIR', '') + '/out.txt'))";
  const { folder } = await run(ktr([numbers, script("out.write(n + ';')", [], { first })]));
  expect(readFileSync(path.join(folder, 'out.txt'), 'utf8')).toBe('1;2;3;');
});

test.each([
  ['var r = upper(s) + Math.round(n / 2)', true],
  ['if (n > 1) var r = 1; else r = 2', true],
  ['var r = 0; trans_Status = n ? CONTINUE_TRANSFORMATION : SKIP_TRANSFORMATION', true],
  ['var r; if (n > 1) r = 1', false],
  ['var r = (r || 0) + 1', false],
  ['n > 1 && (r = 1)', false],
  ['try { var r = str2num(s) } catch (e) {}', false],
  ['var r = 1; if (n) trans_Status = SKIP_TRANSFORMATION', false],
  ['var r = Math.count = (Math.count || 0) + 1', false],
  ['var r = RegExp.$1; /(a)/.test(s)', false],
  ['var r = getProcessCount("r")', false],
  ['var r = 1; setVariable("a", s, "r")', false],
])('whether %s may run on any thread', (main, expected) => {
  const plan = { main, start: '', end: '', tabs: [], isCompatible: false, results: [{ variable: 'r', index: 2 }] };
  expect(isStateless(plan, [field('s', 'String'), field('n', 'Integer')])).toBe(expected);
});

test.each([
  ['new Packages.org.jsoup.Jsoup()', 'The Java class org.jsoup.Jsoup is not supported'],
  ['net.toFixed(2); new Packages.helpers()', 'The Java class or method helpers'],
  ['java.lang.System.exit(1)', 'java.lang.System.exit'],
  ['var c = java.util.Calendar.getInstance(); c.isSet(1)', 'java.util.Calendar.isSet'],
  ['_step_.getTrans().getSteps()', 'getSteps'],
  ['var c = null; if (a) c = new java.util.Date(); else c = new java.util.Date(0); c.size()', 'Date.size()'],
  ['_step_.getStepname().getTime()', 'java.lang.String.getTime()'],
  ['new java.util.ArrayList().addAll("a")', 'ArrayList.addAll(string)'],
  ['new java.text.SimpleDateFormat(mask, java.util.TimeZone.getDefault())', 'SimpleDateFormat(?, TimeZone)'],
  ['java.util.Locale.US.getName()', 'Locale.getName()'],
])('%s is refused by name before the run', (source, message) => expect(() => checkScript(source)).toThrow(message));

test.each([
  '_step_.getStepname().toUpperCase().substr(1).slice(1)',
  'var a = new java.util.Date(); a = new java.util.ArrayList(); a.size()',
  'var year = opened.getYear(); opened = new java.text.SimpleDateFormat("yy").format(opened)',
  'if (n) s = new java.util.Date(); else s.trim()',
  'var a; a += new java.util.Date(); a.trim()',
  'var a = new java.util.Date(); for each (a in lists) a.size()',
  'new java.math.BigDecimal(java.lang.Long.valueOf("1")).setScale("2", java.math.RoundingMode.UP)',
  'java.util.Calendar.getInstance().setLenient(java.lang.Boolean.TRUE)',
])('%s is not refused', (source) => expect(() => checkScript(source)).not.toThrow());

test('a reader takes a buffer size, and a writer a flag', async () => {
  const main = `var name = getVariable('DIR', '') + '/a.txt';
    var out = new java.io.PrintWriter(new java.io.BufferedWriter(new java.io.FileWriter(name), 100), true);
    out.println('one'); out.close();
    var line = new java.io.BufferedReader(new java.io.FileReader(name), 100).readLine();`;
  const { rows, log } = await run(ktr([oneRow, script(main, ['line'])]));
  expect(rows.js[0]?.at(-1), log).toBe('one');
});
