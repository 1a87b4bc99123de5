import { xmlEncoder } from '../../formats/xml/markup.js';
import { readWhole } from '../../io/file-system/input-file.js';
import { fetchingFiles } from '../../io/file-system/fetching.js';
import { outputPropertyNames, Stylesheet, xsltDifferences } from '../../languages/xslt/stylesheet.js';
import {
  asOutput,
  choice,
  defineEntry,
  expanded,
  flag,
  list,
  path,
  readsFile,
  required,
  writesFile,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { dateFormatter } from '../../values/date-format.js';
import { platform } from '../../values/platform.js';
import { ItemCounter } from '../shared/files/item-counter.js';
import { unlessFromRows } from '../shared/files/selection.js';
import { textsOfRow } from '../shared/result-row.js';

const OVERWRITE = '-1';
const NEW_NAME = '0';
const DO_NOTHING = '1';
const FAIL = '2';

const schema = {
  source: unlessFromRows(required(path('xmlfilename', { label: 'XML File name' }))),
  stylesheet: unlessFromRows(required(path('xslfilename', { label: 'XSL File name' }))),
  target: unlessFromRows(required(asOutput(path('outputfilename', { label: 'Output Filename' })))),
  fromRows: flag('filenamesfromprevious', {
    label: 'Get filenames from previous result',
    about: 'Each result row gives an XML file, a stylesheet and an output file.',
  }),
  ifExists: choice('iffileexists', [NEW_NAME, DO_NOTHING, FAIL, OVERWRITE], {
    label: 'If file exists',
    default: OVERWRITE,
    otherwise: OVERWRITE,
    about: '0 adds the time to the name, 1 does nothing, 2 fails and -1 overwrites the file.',
    choiceLabels: { 0: 'Take a new name', 1: 'Do nothing', 2: 'Fail', '-1': 'Overwrite' },
  }),
  addsToResult: flag('addfiletoresult', { label: 'Add output filename to result' }),
  parameters: list(
    'parameters/parameter',
    { name: expanded('name', { label: 'Name' }), value: expanded('field', { label: 'Value' }) },
    { label: 'Parameters' },
  ),
  properties: list(
    'outputproperties/outputproperty',
    {
      name: expanded('name', {
        label: 'Name',
        suggestions: outputPropertyNames,
      }),
      value: expanded('value', { label: 'Value' }),
    },
    { label: 'Output properties' },
  ),
};
type Settings = SettingsOf<typeof schema>;
type Task = Pick<Settings, 'source' | 'stylesheet' | 'target'>;

/** Kettle puts the time before an extension only if that has three letters. */
const withTime = (file: string): string =>
  file.replace(/(\.[^./]{3})?$/, `${dateFormatter('_ddMMyyyy_HHmmssSSS')(platform.now())}$1`);

async function transform({ settings, files, addResultFile }: EntryContext<Settings>, task: Task): Promise<void> {
  if (!task.source || !task.stylesheet || !task.target)
    throw new Error('The XML file, the stylesheet and the output file must all be named.');
  const xml = await readWhole(await files.find(task.source));
  const stylesheet = await fetchingFiles(files, () => new Stylesheet({ file: task.stylesheet }, settings.properties));

  const named = files.resolve(task.target);
  const action = (await files.exists(named)) ? settings.ifExists : OVERWRITE;
  if (action === FAIL) throw new Error(`${named} exists already.`);
  if (action === DO_NOTHING) return;

  const target = action === NEW_NAME ? withTime(named) : named;
  const encode = xmlEncoder(stylesheet.output.encoding ?? 'UTF-8');
  const text = await fetchingFiles(files, () => stylesheet.transform(xml, settings.parameters));
  await files.write(target, encode(Buffer.from(text)));
  if (settings.addsToResult) addResultFile(target);
}

export default defineEntry({
  type: 'XSLT',
  name: 'XSL transformation',
  summary: 'Transforms an XML file with an XSLT 1.0 stylesheet.',
  differences: [
    ...xsltDifferences,
    'If the time is added to a name that is taken, the new name is written. Kettle overwrites the old file.',
    'A parameter may be empty. In Kettle that ends the job.',
  ],
  settings: schema,
  effects: ({ source, stylesheet, target, fromRows }) =>
    fromRows ? [readsFile(), writesFile()] : [readsFile(source), readsFile(stylesheet), writesFile(target)],
  check({ settings: { stylesheet: file, fromRows }, cannotVerify, fileAt }) {
    if (fromRows) cannotVerify('The stylesheet that a result row names');
    else if (fileAt(file, 'stylesheet')) new Stylesheet({ file }, []).checkSupported();
  },
  async run(context) {
    const { settings, result, job } = context;
    const tasks: Task[] = settings.fromRows
      ? result.rows.map(textsOfRow).map(([source, stylesheet, target = '']) => ({ source, stylesheet, target }))
      : [settings];
    for (const { target } of tasks) job.outputNamedBy('A result row', target);

    const counter = new ItemCounter(context);
    await counter.each(tasks, async (task) => {
      await transform(context, task);
      counter.done++;
    });
    result.counters.written = counter.done;
    return counter.outcome();
  },
});
