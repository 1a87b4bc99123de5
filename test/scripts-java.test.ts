import { describe, expect, test } from 'vitest';
import { checkExpression, compileExpression } from '../src/languages/java/compile-expression.js';
import { textOf } from '../src/languages/jdk/objects.js';
import { allClasses } from '../src/languages/jdk/types.js';
import { field } from '../src/values/field.js';
import { Layout } from '../src/values/layout.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';

const layout = Layout.empty.add(
  field('Total', 'Integer'),
  field('x', 'Number'),
  field('to', 'String'),
  field('blank', 'Integer'),
);
const evaluate = (source) => textOf(compileExpression(source, layout).evaluate([7, 2.5, 'a,b,,', null]));

test('every signature in the library names known types', () => {
  for (const type of allClasses()) expect(type.members.size, type.name).toBeGreaterThan(0);
});

describe('expressions', () => {
  test.each([
    ['(Total) - 1 + "" + Total / 2 + Total % -4', '633'],
    ['org.apache.commons.lang.StringUtils.isNumeric("")', 'true'],
    ['org.apache.commons.lang3.StringUtils.isNumeric(org.apache.commons.lang3.StringUtils.trim(" "))', 'false'],
    ['new java.util.HashMap().equals(new java.util.TreeMap())', 'true'],
    ['new java.util.HashSet(java.util.Arrays.asList("a", "b")).hashCode()', '195'],
    [
      'java.time.LocalTime.parse("10:00:00.120").format(java.time.format.DateTimeFormatter.ofPattern("ss.SSSSSS"))',
      '00.120000',
    ],
    [
      'java.time.LocalTime.parse("10:00:00.5", java.time.format.DateTimeFormatter.ofPattern("HH:mm:ss.S"))',
      '10:00:00.500',
    ],
    [
      'java.sql.Timestamp.valueOf("2024-01-01 00:00:00.000001").before(java.sql.Timestamp.valueOf("2024-01-01 00:00:00.000002"))',
      'true',
    ],
    [
      'java.sql.Timestamp.valueOf("2024-01-01 00:00:00.000001").equals(java.sql.Timestamp.valueOf("2024-01-01 00:00:00.000002"))',
      'false',
    ],
    ['Integer.MAX_VALUE + 1', '-2147483648'],
    ['Long.MAX_VALUE * Total', '9223372036854775801'],
    [
      '(byte) 200 + " " + (int) 1e20 + " " + (char) (\'a\' + 1) + (-8 >>> 28) + (1L << 40)',
      '-56 2147483647 b151099511627776',
    ],
    ['1.1f * 3 + " " + 1e7 + " " + 010', '3.3000002 1.0E7 8'],
    ['Total > 1 ? 1 : x', '1.0'],
    ['Total > 9 ? Total : blank', 'null'],
    ["to.split(\",\").length + to.replace(',', '$')", '2a$b$$'],
    [
      'String.format("%,d %x %5.2f %s %e", 1234567L, -1, 2.675, null, 1234.5)',
      '1,234,567 ffffffff  2.68 null 1.234500e+03',
    ],
    ["new StringBuilder(to).reverse().insert(0, 1.0).append('c').append(Total)", '1.0,,b,ac7'],
    ['new java.util.HashSet(java.util.Arrays.asList("pear", "fig", "apple", "kiwi"))', '[apple, pear, kiwi, fig]'],
    ['new java.text.DecimalFormat("#,##0.0").format(Total * 1000)', '7,000.0'],
    ['new java.util.Random(42).nextInt(100) + " " + new java.util.Random(42).nextDouble()', '30 0.7275636800328681'],
    ['java.util.UUID.nameUUIDFromBytes("a".getBytes())', '0cc175b9-c0f1-36a8-b1c3-99e269772661'],
    ['new java.math.BigDecimal(0.1).round(new java.math.MathContext(20))', '0.10000000000000000555'],
    ['"x1y22".replaceFirst("(\\\\d+)", "<$1>")', 'x<1>y22'],
    [
      'import java.time.*; java.time.temporal.ChronoUnit.DAYS.between(LocalDate.of(2024, 2, 1), LocalDate.of(2024, 3, 1))',
      '29',
    ],
  ])('%s', (source, expected) => expect(evaluate(source)).toBe(expected));

  test.each([
    ['blank + 1', 'NullPointerException'],
    ['Total / 0', 'ArithmeticException: / by zero'],
    ['to.substring(9)', 'StringIndexOutOfBoundsException'],
    ['(Long) (Object) to', 'ClassCastException'],
    ['to * 2', '* does not apply to String and int'],
    ['total', 'no field or variable "total"'],
    ['1); Object other = (2', 'not one expression'],
  ])('%s fails', (source, message) => expect(() => evaluate(source)).toThrow(message));

  test.each([
    ['org.joda.time.DateTime.now()', 'The Java class org.joda.time.DateTime is not supported'],
    ['to.chars()', 'The Java method chars is not supported'],
  ])('%s is refused by name before the run', (source, message) =>
    expect(() => checkExpression(source)).toThrow(message),
  );

  test('a filter parts rows between two steps', async () => {
    const filter = {
      name: 'filter',
      type: 'JavaFilter',
      condition: 'n % ${BY} == 0',
      send_true_to: 'yes',
      send_false_to: 'no',
    };
    const steps = [
      grid('in', ['n:Integer'], [['1'], ['2']]),
      filter,
      { name: 'yes', type: 'Dummy' },
      { name: 'no', type: 'Dummy' },
    ];
    const { rows } = await run(
      ktr(steps, {
        hops: [
          ['in', 'filter'],
          ['filter', 'yes'],
          ['filter', 'no'],
        ],
      }),
      { properties: { BY: '2' } },
    );
    expect([rows.yes, rows.no]).toEqual([[['2']], [['1']]]);
  });
});

describe('classes', () => {
  const javaClass = (body, members = '', rest = {}) => ({
    name: 'java',
    type: 'UserDefinedJavaClass',
    definitions: {
      definition: [
        {
          class_type: 'TRANSFORM_CLASS',
          class_name: 'Processor',
          class_source: `import java.util.*; ${members}\npublic boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException { ${body} }`,
        },
        {
          class_type: 'NORMAL_CLASS',
          class_name: 'Tools',
          class_source:
            'static final int BASE = 10; static int sum(int... all) { int s = BASE; for (int n : all) s += n; return s; }',
        },
      ],
    },
    fields: { field: [{ field_name: 'out', field_type: 'String' }] },
    ...rest,
  });
  const output = (value) => `putRow(data.outputRowMeta, new Object[] { ${value} }); setOutputDone(); return false;`;

  test('statements, inner classes and overloads', async () => {
    const members = `
      private String log = "";
      interface Shape { double area(); }
      abstract class Named implements Shape { String name; Named(String name) { this.name = name; log += name; }
        public String toString() { return name + area(); } }
      class Square extends Named { int side = 2; Square() { super("sq"); } public double area() { return side * side; } }
      String kind(long n) { return "long"; } String kind(Object o) { return "object"; }
      public boolean init(StepMetaInterface smi, StepDataInterface sdi) { log = getParameter("P"); return parent.initImpl(smi, sdi); }`;
    const body = `
      int[][] grid = new int[2][2]; int i = 0; grid[i++][i] += 3.7; byte b = 127; b++;
      outer: for (;;) { switch ("b") { case "a": break; case "b": break outer; } }
      List words = new ArrayList(Arrays.asList("ccc", "a", "bb"));
      Collections.sort(words, new Comparator() { public int compare(Object a, Object b) { return ((String) a).length() - ((String) b).length(); } });
      try { Object none = null; none.toString(); } catch (ArithmeticException | NullPointerException e) { log += "!"; } finally { log += "."; }
      String square = "" + new Square();
      ${output('square + log + grid[0][1] + b + words + kind(1) + kind("") + Tools.sum(1, 2)')}`;
    const usage_parameters = { usage_parameter: { parameter_tag: 'P', parameter_value: '${WHO}' } };
    const { rows, log } = await run(ktr([javaClass(body, members, { usage_parameters })]), {
      properties: { WHO: '-' },
    });
    expect(rows.java, log).toEqual([['sq4.0-!.sq3-128[a, bb, ccc]longobject13']]);
  });

  test('reads an info step to its end, and then all of its input, in one call', async () => {
    const body = `RowSet extra = findInfoRowSet("EXTRA"); java.math.BigDecimal sum = java.math.BigDecimal.ZERO; int count = 0;
      for (Object[] r; (r = getRowFrom(extra)) != null; ) sum = sum.add(get(Fields.Info, "amount").getBigDecimal(r));
      while (getRow() != null) count++;
      ${output('sum + " " + count')}`;
    const step = javaClass(body, '', { info_steps: { info_step: { step_tag: 'EXTRA', step_name: 'extra' } } });
    const steps = [
      { name: 'in', type: 'RowGenerator', limit: 25_000 },
      grid('extra', ['amount:BigNumber:0.00'], [['1.25'], ['2.5']]),
      step,
    ];
    const { rows, log } = await run(
      ktr(steps, {
        hops: [
          ['in', 'java'],
          ['extra', 'java'],
        ],
      }),
    );
    expect(rows.java, log).toEqual([['3.75 25000']]);
  });

  test('rows have the layout that they are put with', async () => {
    const body = 'Object[] r = getRow(); if (r == null) return false; putRow(getInputRowMeta(), r); return true;';
    const { rows } = await run(
      ktr([grid('in', ['a', 'n:Integer'], [['x', '1']]), javaClass(body), { name: 'next', type: 'Dummy' }]),
    );
    expect(rows.next).toEqual([['x', '1']]);
  });

  describe.each([
    ['on the thread of the run', ''],
    ['on a thread of its own', 'for (;false;);'],
  ])('%s', (_, loop) => {
    const alone = (body, members) => {
      const step = javaClass(`${loop} ${body}`, members);
      return { ...step, definitions: { definition: step.definitions.definition[0] } };
    };
    const numbers = { name: 'in', type: 'RowGenerator', limit: 2500 };

    test('calls need not take a row, and go on past the end of the input', async () => {
      const body = `if (++calls % 2 == 0) return true;
        if (getRow() != null) rows++; else if (++ends == 3) { ${output('calls + " " + rows')} } return true;`;
      const { rows, log } = await run(ktr([numbers, alone(body, 'int calls, rows, ends;')]));
      expect(rows.java, log).toEqual([['5005 2500']]);
    });

    test('it cannot catch the failure for too many rejected rows', async () => {
      const body = `Object[] r = getRow(); if (r == null) return false;
        try { putError(getInputRowMeta(), r, 1, "no", "", ""); } catch (Exception e) {} return true;`;
      const error = { source_step: 'java', target_step: 'bad', is_enabled: true, max_errors: 2 };
      const steps = [numbers, alone(body, ''), { name: 'bad', type: 'Dummy' }];
      const { ok, log } = await run(ktr(steps, { step_error_handling: { error } }));
      expect([ok, log]).toEqual([false, expect.stringContaining('Row 3')]);
    });
  });

  test('one that never ends is ended by the failure of another step', async () => {
    const failing = {
      name: 'bad',
      type: 'Janino',
      formula: { field_name: 'q', formula_string: '1 / 0', value_type: 'Integer' },
    };
    const step = javaClass('for (;;) putRow(data.outputRowMeta, new Object[] { "again" });');
    expect((await run(ktr([step, failing]), { watch: false })).log).toContain('Row 1: java.lang.ArithmeticException');
  });

  test.each([
    ['import org.jsoup.Jsoup;', 'new Jsoup();', 'The Java class org.jsoup.Jsoup is not supported'],
    ['', 'new ArrayList().spliterator();', 'java.util.ArrayList.spliterator() is not supported'],
    ['', '\nint n = "a";', 'String stands where int is needed, in line 3'],
  ])('%s %s is named before the run', async (imports, body, message) => {
    const { ok, log } = await run(ktr([javaClass(`${body} return false;`, imports)]));
    expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
  });
});
