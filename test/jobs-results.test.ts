import { describe, expect, test } from 'vitest';
import { kjb, scratch } from './support/files.js';
import { run } from './support/run.js';

/** Runs one entry among `files`, and gives its result before the job has looked at the error count. */
async function resultOf(type, settings, files = {}) {
  let seen;
  const entryFinished = (_job, _entry, { ok, counters, files }) =>
    (seen = { ok, ...counters, files: [...files.values()] });
  await run(kjb([{ name: 'entry', type, ...settings }]), { folder: scratch(files), observers: [{ entryFinished }] });
  return seen;
}
const sources = (...names) => ({ fields: { field: names.map((name) => ({ source_filefolder: `\${DIR}/${name}` })) } });
const named = (name) => ({ path: expect.stringMatching(`/${name}$`) });

test('Folder is empty counts the folders in it as input, at every depth', async () => {
  const result = await resultOf('FOLDER_IS_EMPTY', { foldername: '${DIR}/in' }, { 'in/a/b/file': '' });
  expect(result).toMatchObject({ ok: true, input: 2 });
});

test.each([
  ['WAIT_FOR_FILE', { filename: '${DIR}/a' }, "This filename was added by a 'Wait for a file' job entry"],
  ['FILE_COMPARE', { filename1: '${DIR}/a', filename2: '${DIR}/a' }, 'Filename [{0}] was added to result filenames'],
])("%s gives its result files Kettle's comment", async (type, settings, comment) => {
  const { files } = await resultOf(type, { ...settings, add_filename_result: true }, { a: '' });
  expect(files).toMatchObject([{ comment }]);
});

describe('the error count', () => {
  test('of the DOS converter leaves missing sources out of its limit', async () => {
    const limit = { success_condition: 'success_if_error_files_less', nr_errors_less_than: 1 };
    const result = await resultOf('DOS_UNIX_CONVERTER', { ...sources('gone', 'a'), ...limit }, { a: 'x\n' });
    expect(result).toMatchObject({ ok: true, errors: 0, written: 1, rejected: 0 });
  });

  test.each([
    ['in/a', 2],
    ['in', 1],
  ])('of moving %s onto a taken name is %i', async (source, errors) => {
    const field = { source_filefolder: `\${DIR}/${source}`, destination_filefolder: '${DIR}/out' };
    const result = await resultOf(
      'MOVE_FILES',
      { fields: { field }, iffileexists: 'fail' },
      { 'in/a': '', 'out/a': '' },
    );
    expect(result).toMatchObject({ ok: false, errors });
  });

  test('of unpacking what is not an archive is 2', async () => {
    const settings = { zipfilename: '${DIR}/a.zip', targetdirectory: '${DIR}' };
    expect(await resultOf('UNZIP', settings, { 'a.zip': 'text' })).toMatchObject({ ok: false, errors: 2 });
  });

  test.each([
    ['invalid.xml', 'a.xsd', 0],
    ['gone.xml', 'a.xsd', 1],
    ['invalid.xml', 'gone.xsd', 1],
  ])('of validating %s by %s is %i', async (xml, xsd, errors) => {
    const files = {
      'invalid.xml': '<b/>',
      'a.xsd': '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="a"/></schema>',
    };
    const settings = { xmlfilename: `\${DIR}/${xml}`, xsdfilename: `\${DIR}/${xsd}` };
    expect(await resultOf('XSD_VALIDATOR', settings, files)).toMatchObject({ ok: false, errors });
  });
});

test.each([
  ['<a><b/></a>', 'a.dtd', { ok: true, errors: 0 }],
  ['<!DOCTYPE a SYSTEM "other.dtd"><a><b/></a>', 'a.dtd', { ok: true, errors: 0 }],
  ['<a><c/></a>', 'a.dtd', { ok: false, errors: 2 }],
  ['<a><b/></a>', 'gone.dtd', { ok: false, errors: 0 }],
  ['<!DOCTYPE a [<!ELEMENT a EMPTY>]><a/>', '', { ok: true, errors: 0 }],
  ['<!DOCTYPE a [<!ELEMENT a EMPTY>]><a>x</a>', '', { ok: false, errors: 1 }],
  ['<a/>', '', { ok: false, errors: 0 }],
])('DTD validator checks %s by "%s"', async (xml, dtd, expected) => {
  const files = { 'a.xml': xml, 'a.dtd': '<!ELEMENT a (b)><!ELEMENT b EMPTY>' };
  const settings = { xmlfilename: '${DIR}/a.xml', dtdfilename: `\${DIR}/${dtd}`, dtdintern: !dtd };
  expect(await resultOf('DTD_VALIDATOR', settings, files)).toMatchObject(expected);
});

describe('the well-formed check', () => {
  const files = { 'in/a.xml': '<a>', 'in/b.xml': '<b/>', 'in/c.xml': '<c>' };

  test('goes on after a bad file', async () => {
    const settings = { ...sources('in'), resultfilenames: 'only_bad_formed_filenames' };
    const result = await resultOf('XML_WELL_FORMED', settings, files);
    expect(result).toMatchObject({ ok: false, errors: 2, written: 1, files: [named('a.xml'), named('c.xml')] });
  });

  test('stops at a missing source', async () => {
    expect(await resultOf('XML_WELL_FORMED', sources('gone', 'in'), files)).toMatchObject({ errors: 1, files: [] });
  });

  test('matches its wildcard against whole URLs', async () => {
    const field = { source_filefolder: '${DIR}/in', wildcard: '.*/in/b.xml' };
    expect(await resultOf('XML_WELL_FORMED', { fields: { field } }, files)).toMatchObject({ ok: true, written: 1 });
  });
});
