import { describe, expect, test } from 'vitest';
import { jobOf } from '../src/document/job.js';
import { flag, group, integer, list, parallelList, text } from '../src/document/settings.js';
import { SettingsEditor } from '../src/document/settings/editor.js';
import { settingsByTag } from '../src/document/settings/written.js';
import { readUsedSettings, settingsIn } from '../src/document/used-settings.js';
import { elementAt, insertChild, setTextAt } from '../src/document/xml-edit.js';
import { parseDocument } from '../src/document/xml-parse.js';
import { saveDocument } from '../src/document/xml-save.js';
import { element, find, joinPaths, textAt } from '../src/document/xml.js';
import { faultOf } from '../src/planner/findings/value-faults.js';
import { encryptPassword } from '../src/project/secrets.js';
import { Variables } from '../src/project/variables.js';
import {
  completeListItems,
  newConnectionXml,
  newErrorHandlingXml,
  newFileBytes,
  newNodeXml,
  newNoteXml,
} from '../src/tools/edit/new-parts/new-parts.js';
import { recordedSettings } from '../src/tools/edit/new-parts/recorded.js';
import { template, templateAt } from '../src/tools/edit/new-parts/template.js';
import { everyType } from './support/every-type.js';
import { xml } from './support/files.js';
import { run } from './support/run.js';

const types = await everyType();
const settingsOf = (type, kind = 'transformation') =>
  types.find((each) => each.type === type && each.kind === kind).settings;
const parse = (source) => parseDocument(Buffer.from(source), 'test');
const saved = (document) => Buffer.from(saveDocument(document)).toString();
const tagsOf = (node) => node.children.map(({ name }) => name);
const textsOf = (node) => node.children.map(({ name, text }) => `${name}=${text}`);
const scope = { variables: new Variables([]), connection: () => ({}) };

/** Changes a step as the editor does. */
function edited(type, change, { kind = 'transformation', settings = settingsOf(type, kind), node = undefined } = {}) {
  const own = node ?? newNodeXml(kind, type, settings);
  change(new SettingsEditor(settings, [own]));
  completeListItems(kind, type, settings, own, ({ line }) => line === 0);
  return own;
}

/** The paths of a schema's settings, other than those that only old files have. */
function pathsOf(schema, holder = '') {
  return Object.values(schema).flatMap(({ isLegacy, kind, tag, parts }) => {
    if (isLegacy || kind === 'refused' || kind === 'custom') return [];
    return parts ? pathsOf(parts, joinPaths(holder, tag)) : [joinPaths(holder, tag)];
  });
}

describe('every type', () => {
  // They are samovar's own, or are in plugins that the recorded Kettle did not have.
  const unrecorded =
    /^(Avro|Parquet|MongoDb|Kafka|Hadoop(Enter|Exit)|AutoDoc|Vertica|Redis|CPython|IC AMQP|MQTT|SpChR|CallEndpoint|FieldMetadata)|(ChangeInput|SessionVariableStep)$/;
  // Kettle writes these only when they are set.
  const optional = [
    'CheckSum: fieldSeparatorString',
    'SelectValues: fields/field/length',
    'SelectValues: fields/field/precision',
    ...['aws_access_key', 'aws_secret_key', 'bucket'].map((tag) => `S3CSVINPUT: ${tag}`),
    ...['access_key', 'secret_key'].map((tag) => `S3FileOutputPlugin: ${tag}`),
  ];

  test('has recorded tags, and names no tag that Kettle does not write', () => {
    const lacking = types.flatMap(({ kind, type, settings }) => {
      const recorded = recordedSettings(kind, type);
      if (!recorded) return unrecorded.test(type) ? [] : [type];
      const paths = pathsOf(settings).filter((path) => !templateAt(template('', '', recorded), path));
      return paths.map((path) => `${type}: ${path}`);
    });
    expect(lacking.sort()).toEqual(optional.sort());
  });

  test('is understood when it is new, also with an empty item in each list', () => {
    const misread = types.flatMap(({ kind, type, settings }) => {
      const lists = [...settingsByTag(settings)].filter(([, { setting }]) => setting.items);
      const node = edited(type, (editor) => lists.forEach(([tag]) => editor.add(tag, {})), { kind });
      expect(textAt(node, 'type')).toBe(type);
      const faults = readUsedSettings(settings, node, scope).used.map((each) => faultOf(each, 'step', String));
      return faults.filter((fault) => fault?.code === 'misread-setting').map(({ message }) => `${type}: ${message}`);
    });
    expect(misread).toEqual([]);
  });

  test('offers and labels only words that its choices read', () => {
    const strays = types.flatMap(({ type, settings }) =>
      Object.values(settings)
        .flatMap(settingsIn)
        .flatMap(({ tag, choices, synonyms = [], suggestions = [], choiceLabels = {} }) => {
          const known = choices ? [...choices, ...synonyms] : suggestions;
          const words = [...suggestions, ...(choices?.includes('SUM') ? [] : Object.keys(choiceLabels))];
          return words.filter((word) => !known.includes(word)).map((word) => `${type}: ${tag}: ${word}`);
        }),
    );
    expect(strays).toEqual([]);
  });
});

describe('a new step or entry', () => {
  test('has the defaults of a dropped one, which are not those of missing tags', () => {
    const node = newNodeXml('transformation', 'TableOutput', settingsOf('TableOutput'));
    expect(['commit', 'use_batch', 'GUI/draw', 'copies'].map((tag) => textAt(node, tag))).toEqual([
      '1000',
      'Y',
      'Y',
      '1',
    ]);
    expect(find(node, 'fields').children).toEqual([]);
    expect(tagsOf(node).slice(-5)).toEqual(['fields', 'attributes', 'cluster_schema', 'remotesteps', 'gui']);
  });

  test('is the Start or the Dummy entry', () => {
    const flags = (type) => ['type', 'start', 'dummy'].map((tag) => textAt(newNodeXml('job', type, {}), tag));
    expect([flags('SPECIAL'), flags('DUMMY')]).toEqual([
      ['SPECIAL', 'Y', 'N'],
      ['SPECIAL', 'N', 'Y'],
    ]);
  });

  test("of a plugin has its schema's tags and defaults", () => {
    const settings = {
      size: integer('size', { default: 5 }),
      file: group('file', { zips: flag('zip', { default: true }) }),
      names: parallelList('file', { name: text('name'), isNeeded: flag('needed') }),
      rules: list('rules/rule', { word: text('word'), isOn: flag('on') }),
    };
    const node = edited(
      'Mine',
      (editor) => {
        editor.add('rules/rule', { on: true });
        editor.add('file', { name: 'a' });
      },
      { settings },
    );
    expect(textAt(node, 'size')).toBe('5');
    expect(textsOf(find(node, 'file'))).toEqual(['zip=Y', 'name=a', 'needed=N']);
    expect(textsOf(find(node, 'rules/rule'))).toEqual(['word=', 'on=Y']);
  });

  test('has its flags in the only spelling that Kettle reads', () => {
    const sql = edited('SQL', (editor) => editor.set('sendOneStatement', true), { kind: 'job' });
    const select = edited('SelectValues', (editor) => editor.add('fields/meta', { date_format_lenient: 'Y' }));
    expect([textAt(sql, 'sendOneStatement'), textAt(select, 'fields/meta/date_format_lenient')]).toEqual(['T', 'true']);
  });
});

describe('a new list item', () => {
  test("gets the rest of its tags in Spoon's order, and an old one gets none", () => {
    const node = parse(xml({ step: { fields: { field: [{ name: 'old' }] } } }));
    edited('SortRows', (editor) => editor.add('fields/field', { presorted: true, name: 'new' }), { node });
    expect(find(node, 'fields').children.map(textsOf)).toEqual([
      ['name=old'],
      ['name=new', 'ascending=Y', 'case_sensitive=N', 'collator_enabled=N', 'collator_strength=2', 'presorted=Y'],
    ]);
  });

  test('goes among the settings if its list has no element of its own', () => {
    const node = edited('Calculator', (editor) =>
      editor.set('calculation', [{ field_name: 'a' }, { field_name: 'b' }]),
    );
    expect(tagsOf(node).slice(7, 11)).toEqual(['failifnofile', 'calculation', 'calculation', 'attributes']);
    expect(node.children.slice(8, 10).map((item) => textAt(item, 'field_name'))).toEqual(['a', 'b']);
  });

  test('is completed inside an old item', () => {
    const node = parse(xml({ step: { mappings: { input: { mapping: { main_path: 'Y' } } } } }));
    edited('Mapping', (editor) => editor.add('mappings/input/mapping[0]/connector', { child: 'b' }), { node });
    expect(tagsOf(find(node, 'mappings/input/mapping'))).toEqual(['main_path', 'connector']);
    expect(textsOf(find(node, 'mappings/input/mapping/connector'))).toEqual(['parent=', 'child=b']);
  });

  test('of a parallel list gets every part, unless an earlier item lacks it', () => {
    const add = (editor) => editor.add('file', { name: 'b' });
    const twice = edited('TextFileInput', add, { node: edited('TextFileInput', add) });
    const item = ['name=b', 'filemask=', 'exclude_filemask=', 'file_required=N', 'include_subfolders=N'];
    expect(textsOf(find(twice, 'file'))).toEqual([...item, ...item, 'type=CSV', 'compression=None']);

    const node = parse(xml({ step: { file: { name: 'a', file_required: 'Y' } } }));
    edited('TextFileInput', add, { node });
    expect(textsOf(find(node, 'file'))).toEqual(['name=a', 'file_required=Y', 'name=b', 'file_required=N']);
  });
});

describe('a new file', () => {
  test('is a job that starts', async () => {
    const source = Buffer.from(newFileBytes('job', 'a & b')).toString();
    expect(source).toMatch(/^<\?xml .*\n<job>\n {2}<name>a &amp; b<\/name>\n[^]*\n {4}<entry>\n[^]*\n<\/job>\n$/);
    expect(jobOf(parse(source), 'a.kjb').name).toBe('a & b');
    expect((await run(source)).entries).toEqual([['Start', true]]);
  });

  test('is a transformation in which new parts run', async () => {
    const document = parse(newFileBytes('transformation', 'new'));
    const steps = {
      rows: edited('RowGenerator', (editor) => editor.add('fields/field', { name: 'a', nullif: 'x' })),
      script: edited('ScriptValueMod', () => undefined),
      java: edited('UserDefinedJavaClass', () => undefined),
    };
    for (const [name, step] of Object.entries(steps)) {
      setTextAt(step, 'name', name);
      insertChild(document, step);
    }
    for (const [from, to] of [
      ['rows', 'script'],
      ['script', 'java'],
    ])
      insertChild(elementAt(document, 'order'), element('hop', [element('from', from), element('to', to)]));
    insertChild(document, newConnectionXml('shop'));
    insertChild(elementAt(document, 'notepads'), newNoteXml());
    insertChild(elementAt(document, 'step_error_handling'), newErrorHandlingXml());
    const { rows, log } = await run(saved(document));
    expect(rows.java, log).toEqual(Array(10).fill(['x']));
  });
});

describe('settings that are written in ways of their own', () => {
  test("Kafka's options and fields are attributes, and those that stay keep their text", () => {
    const settings = settingsOf('KafkaConsumerInput');
    const kept = "<option  property='a' value='1' />";
    const document = parse(`<step><advancedConfig>${kept}<old>2</old></advancedConfig></step>`);
    const editor = new SettingsEditor(settings, [document]);
    const options = [
      { name: 'b', value: '<"é"\n&>' },
      { name: 'a', value: '1' },
    ];
    editor.set('advancedConfig', options);
    editor.set('OutputField', editor.get('OutputField').with(1, { part: 'message', name: 'body', type: 'Binary' }));

    expect(saved(document)).toContain(kept);
    const again = parse(saved(document));
    expect(new SettingsEditor(settings, [again]).get('advancedConfig')).toEqual(options);
    const { setting } = settingsByTag(settings).get('OutputField');
    expect(setting.read(again, scope).slice(0, 2)).toEqual([
      { part: 'Key', name: 'Key', type: 'String' },
      { part: 'Message', name: 'body', type: 'Binary' },
    ]);
    expect(() => editor.set('advancedConfig', [{ other: 'x' }])).toThrow('with the texts name, value');
  });

  test("the Mail step's password field has its name encrypted by Spoon", () => {
    const { setting } = settingsByTag(settingsOf('Mail')).get('auth_password');
    const node = parse(xml({ step: { auth_password: encryptPassword('pass') } }));
    expect([setting.read(node, scope), setting.written(node)]).toEqual(['pass', 'pass']);
  });
});
