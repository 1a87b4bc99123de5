import {
  choice,
  defineStep,
  formatLogLine,
  list,
  newField,
  rowForRow,
  type Result,
  type Run,
  type Step,
} from '../../sdk/index.js';
import { localStats } from '../../io/local-files.js';
import { KETTLE_VERSION } from '../../project/environment.js';
import { textAt } from '../../document/xml.js';
import { field } from '../../values/field.js';
import { parser } from '../../values/parse.js';
import { platform } from '../../values/platform.js';
import type { Value, ValueType } from '../../values/value.js';
import { addComputedValues } from '../shared/added-values.js';
import { codesByName } from '../shared/system-info/type-names.js';
import { hostName, ipAddress, machineSizes } from '../shared/system-info/machine.js';
import { periodBounds } from '../shared/system-info/periods.js';

/** One of the types of information that the step can add. */
interface InfoType {
  type: ValueType;
  reader: (step: Step) => () => Value;
}

/** A value that is read again for each row. */
const changing = (type: ValueType, read: () => Value): InfoType => ({ type, reader: () => read });

/** A value that is read once. */
const fixed = (type: ValueType, read: (step: Step) => Value): InfoType => ({
  type,
  reader(step) {
    const value = read(step);
    return () => value;
  },
});

/** A value from the result of the previous job entry. */
const previous = (read: (result: Result) => Value, type: ValueType = 'Integer'): InfoType =>
  fixed(type, ({ run }) => read(run.previous));

const outermostJob = (run: Run | undefined): Run | undefined =>
  run && (outermostJob(run.parent) ?? (run.kind === 'job' ? run : undefined));

const fileInfo = ({ run }: Step, tag: string): string => textAt(run.definition.xml, `info/${tag}`);

/** By Kettle's codes, with their misspellings. */
const infoTypes = new Map<string, InfoType>([
  ['', fixed('None', () => null)],
  ...Object.entries({
    'system date (variable)': changing('Date', () => platform.now()),
    'system date (fixed)': fixed('Date', ({ run }) => platform.settings.frozenAt ?? run.startedAt),
    'start date range': fixed('Date', ({ run }) => run.dateRange.start),
    'end date range': fixed('Date', ({ run }) => run.dateRange.end),
    'job start date range': fixed('Date', ({ run }) => outermostJob(run)?.dateRange.start ?? null),
    'job end date range': fixed('Date', ({ run }) => outermostJob(run)?.dateRange.end ?? null),
    'batch ID': fixed('Integer', ({ run }) => run.batchId),
    'job batch ID': fixed('Integer', ({ run }) => run.passedBatchId),
    'copy of step': fixed('Integer', ({ copy }) => copy),
    'transformation name': fixed('String', ({ run }) => run.definition.name),
    'transformation file name': fixed('String', ({ run }) => run.definition.file),
    'User modified': fixed('String', (step) => fileInfo(step, 'modified_user') || null),
    'Date modified': fixed('Date', (step) => parser(field('modified_date', 'Date'))(fileInfo(step, 'modified_date'))),
    Hostname: fixed('String', hostName),
    'Hostname real': fixed('String', hostName),
    'IP address': fixed('String', ipAddress),
    'kettle version': fixed('String', () => KETTLE_VERSION),
    'kettle build version': fixed('String', () => KETTLE_VERSION),
    'kettle build date': fixed('Date', () => localStats(import.meta.filename)?.modified ?? null),
    'previous result result': previous(({ ok }) => ok, 'Boolean'),
    'previous result is stopped': previous(({ stopped }) => stopped, 'Boolean'),
    'previous result log text': previous(({ logLines }) => logLines.map(formatLogLine).join('') || null, 'String'),
    'previous result exist status': previous(({ exitStatus }) => exitStatus),
    'previous result entry nr': previous(({ entryNumber }) => entryNumber),
    'previous result nr errors': previous(({ counters }) => counters.errors),
    'previous result nr rows': previous(({ rows }) => rows.length),
    'previous result nr files': previous(({ files }) => files.size),
    'previous result nr files retrieved': previous(({ filesRetrieved }) => filesRetrieved),
    'previous result nr lines deleted': previous(({ deleted }) => deleted),
    'previous result nr lines rejeted': previous(({ counters }) => counters.rejected),
  }),
  ...(['input', 'output', 'read', 'written', 'updated', 'rejected'] as const).map(
    (name) => [`previous result nr lines ${name}`, previous(({ counters }) => counters[name])] as const,
  ),
  ...Array.from(
    { length: 10 },
    (_, i) => [`command line argument ${i + 1}`, fixed('String', ({ run }) => run.arguments[i] ?? null)] as const,
  ),
  ...periodBounds.map(([code, reader]): [string, InfoType] => [code, { type: 'Date', reader }]),
  ...Object.entries(machineSizes).map(([code, read]) => [code, changing('Integer', read)] as const),
]);

const infoTypeOf = (code: string): InfoType => infoTypes.get(code) as InfoType;

export default defineStep({
  type: 'SystemInfo',
  name: 'Get system info',
  kind: 'transform',
  summary: 'Adds dates and information about the run to each row, or outputs them as one row if the step has no input.',
  differences: [
    'The types about the memory of the JVM describe the JavaScript heap. The build date is that of the installed files.',
    'Both types of host name give the name that the operating system has. It is not looked up on a network interface.',
    'The number of rows of the previous result is an Integer field. Kettle gives that field no type.',
  ],
  settings: {
    fields: list(
      'fields/field',
      {
        name: newField('name', { label: 'Name', inject: 'FIELD_NAME' }),
        code: choice('type', [...infoTypes.keys()], {
          label: 'Type',
          inject: 'FIELD_TYPE',
          injectedWords: codesByName([...infoTypes.keys()]),
          suggestions: [...infoTypes.keys()].filter((type) => type && !type.endsWith('rejeted')),
          choiceLabels: {
            'previous result exist status': 'previous result exit status',
          },
        }),
      },
      { label: 'Fields' },
    ),
  },
  flow: rowForRow,
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(
      ...settings.fields.map(({ name, code }) => {
        const { type } = infoTypeOf(code);
        return field(name, type, type === 'Integer' ? { length: 10, precision: 0 } : {});
      }),
    ),
  create: ({ settings, step }) =>
    addComputedValues(
      step,
      settings.fields.map(({ code }) => infoTypeOf(code).reader(step)),
    ),
});
