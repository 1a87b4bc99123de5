// Compares what a run did with a case's expected.json. Each function yields a sentence for each difference.

const show = (value) => JSON.stringify(value)?.slice(0, 300);

function isSame(expected, actual) {
  if (typeof expected === 'number' && typeof actual === 'number')
    return Math.abs(expected - actual) <= Math.abs(expected) * 1e-14;
  if (Array.isArray(expected) && Array.isArray(actual))
    return expected.length === actual.length && expected.every((item, i) => isSame(item, actual[i]));
  return expected === actual;
}

function* compareValue(what, expected, actual) {
  if (!isSame(expected, actual)) yield `${what}: expected ${show(expected)}, got ${show(actual)}`;
}

/** Reports only the first item that differs. */
function* compareList(what, expected, actual = []) {
  const index = expected.findIndex((item, i) => !isSame(item, actual[i]));
  if (index >= 0) yield* compareValue(`${what} ${index + 1}`, expected[index], actual[index]);
  else yield* compareValue(`${what} count`, expected.length, actual.length);
}

function comparableValue(value, { type, volatile }, emptyIsNull) {
  if (volatile) return '*';
  if (value === '' && emptyIsNull) return null;
  if (type === 'BigNumber' && typeof value === 'string' && value.includes('.')) return value.replace(/\.?0*$/, '');
  return value ?? null;
}

/** The key rounds numbers, so that their last digits do not decide the order. */
function sortRows(rows) {
  const keyOf = (row) => JSON.stringify(row.map((value) => (typeof value === 'number' ? value.toPrecision(9) : value)));
  const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
  keyed.sort((a, b) => Buffer.compare(Buffer.from(a.key), Buffer.from(b.key)));
  return keyed.map(({ row }) => row);
}

/** A recording may hold only the first rows, or none, with the `count` of all. */
function* compareRows(what, expected, actual, emptyIsNull) {
  const count = expected.count ?? expected.rows?.length ?? 0;
  yield* compareValue(`${what} count`, count, actual.rows.length);
  if (count === 0 || actual.rows.length !== count) return;

  const signature = (fields = []) => fields.map(({ name, type }) => `${name}:${type}`);
  yield* compareValue(`${what} fields`, signature(expected.fields), signature(actual.fields));
  if (!expected.rows) return;

  const comparable = (rows) => {
    const values = rows.map((row) => expected.fields.map((field, i) => comparableValue(row[i], field, emptyIsNull)));
    return expected.unordered ? sortRows(values) : values;
  };
  yield* compareList(what, comparable(expected.rows), comparable(actual.rows).slice(0, expected.rows.length));
}

const outputRows = ({ fields, rows, rowsCount, unordered }) => ({ fields, rows, count: rowsCount, unordered });
const errorRows = (step) => ({
  fields: step.errorFields,
  rows: step.errorRows,
  count: step.errorRowsCount,
  unordered: step.unordered,
});

function* compareSteps(expected, actual, spec) {
  const emptyIsNull = spec.variables?.KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL !== 'Y';
  for (const name of expected.failedSteps ?? [])
    if (!actual.steps?.[name]?.counters?.errors) yield `step "${name}" reports no error`;

  for (const [name, recorded] of Object.entries(expected.steps ?? {})) {
    const step = { rows: [], errorRows: [], ...actual.steps?.[name] };
    yield* compareRows(`step "${name}" row`, outputRows(recorded), outputRows(step), emptyIsNull);
    yield* compareRows(`step "${name}" error row`, errorRows(recorded), errorRows(step), emptyIsNull);
    for (const [counter, value] of Object.entries(recorded.counters ?? {}))
      yield* compareValue(`step "${name}" counter ${counter}`, value, step.counters?.[counter]);
  }
}

function* compareEntries(expected, actual) {
  const linesOf = (entries = []) => {
    const lines = entries.map(({ name, ok }) => `${name}: ${ok}`);
    return expected.entriesUnordered ? lines.sort() : lines;
  };
  yield* compareList('job entry', linesOf(expected.entries), linesOf(actual.entries));
}

function* compareFiles(expected, actual) {
  yield* compareValue('files written', Object.keys(expected.files).sort(), Object.keys(actual.files).sort());
  yield* compareValue('files removed', expected.removed ?? [], actual.removed);
  for (const [name, recorded] of Object.entries(expected.files)) {
    const written = actual.files[name];
    if (!written || recorded.exists) continue;
    const linesOf = (text = '') => (recorded.unordered ? text.split('\n').sort() : text.split('\n'));
    if (recorded.text === undefined) yield* compareValue(`${name} bytes`, recorded.base64, written.base64);
    else yield* compareList(`${name} line`, linesOf(recorded.text), linesOf(written.text));
  }
}

function* compareTables(expected, actual) {
  yield* compareValue('tables', Object.keys(expected.tables).sort(), Object.keys(actual.tables).sort());
  for (const [name, rows] of Object.entries(expected.tables))
    yield* compareList(`table ${name} row`, rows, actual.tables[name]);
}

export function* differences(expected, actual, spec) {
  yield* compareValue('exit code', expected.exitCode, actual.exitCode);
  if (actual.exitCode !== expected.exitCode) return;

  for (const pattern of expected.logMatches ?? [])
    if (!new RegExp(pattern, 'i').test(actual.log)) yield `the log does not match /${pattern}/i`;
  yield* compareSteps(expected, actual, spec);
  if (expected.entries) yield* compareEntries(expected, actual);
  if (expected.files) yield* compareFiles(expected, actual);
  if (expected.tables) yield* compareTables(expected, actual);
}
