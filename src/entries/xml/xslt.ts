import { existsSync } from 'node:fs';
import { asOutput, choice, defineEntry, expanded, flag, list, path, required } from '../../sdk/index.js';
import { inputFile, readWhole } from '../../io/input-file.js';
import { writeWhole } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import { xmlEncoder } from '../../formats/xml/markup.js';
import { Stylesheet, xsltDifferences } from '../../languages/xslt/stylesheet.js';
import { dateFormatter } from '../../values/date-format.js';
import { platform } from '../../values/platform.js';
import { unlessFromRows } from '../shared/files/selection.js';
import { Tally } from '../shared/files/tally.js';
import { textsOfRow } from '../shared/result-row.js';

export default defineEntry({
  type: 'XSLT',
  summary: 'Transforms an XML file with an XSLT 1.0 stylesheet.',
  differences: [
    ...xsltDifferences,
    'Where the time is added to a name that is taken, the new name is written. Kettle overwrites the old file.',
    'A parameter may be empty. In Kettle that ends the job.',
  ],
  settings: {
    source: unlessFromRows(required(path('xmlfilename'))),
    stylesheet: unlessFromRows(required(path('xslfilename'))),
    target: unlessFromRows(required(asOutput(path('outputfilename')))),
    fromRows: flag('filenamesfromprevious'),
    ifExists: choice('iffileexists', ['0', '1', '2', '-1'], {
      default: '-1',
      otherwise: '-1',
      about: '0 adds the time to the name, 1 does nothing, 2 fails and -1 overwrites.',
    }),
    addsToResult: flag('addfiletoresult'),
    parameters: list('parameters/parameter', { name: expanded('name'), value: expanded('field') }),
    properties: list('outputproperties/outputproperty', { name: expanded('name'), value: expanded('value') }),
  },
  check({ settings: { stylesheet: file, fromRows }, cannotVerify, fileAt }) {
    if (fromRows) cannotVerify('The stylesheet that a result row names');
    else if (fileAt(file, 'stylesheet')) new Stylesheet({ file }, []).refuseLacking();
  },
  async run(context) {
    const { settings, result, addResultFile } = context;
    const tally = new Tally(context);
    const jobs = settings.fromRows
      ? result.rows.map(textsOfRow)
      : [[settings.source, settings.stylesheet, settings.target]];
    for (const [, , name = ''] of jobs) context.job.outputNamedBy('A result row', name);
    await tally.each(jobs, async ([source, file, name]) => {
      if (!source || !file || !name)
        throw new Error('The XML file, the stylesheet and the output file must all be named.');
      const xml = await readWhole(await inputFile(source));
      const stylesheet = new Stylesheet({ file }, settings.properties);
      let target = resolvePath(name);
      const rule = existsSync(target) && settings.ifExists;
      if (rule === '2') throw new Error(`${target} exists already.`);
      if (rule === '0')
        target = target.replace(/(\.[^./]{3})?$/, `${dateFormatter('_ddMMyyyy_HHmmssSSS')(platform.now())}$1`);
      if (rule !== '1') {
        writeWhole(
          target,
          xmlEncoder(stylesheet.output.encoding ?? 'UTF-8')(
            Buffer.from(stylesheet.transform(xml, settings.parameters)),
          ),
        );
        if (settings.addsToResult) addResultFile(target);
      }
      tally.done++;
    });
    result.counters.written = tally.done;
    return tally.outcome();
  },
});
