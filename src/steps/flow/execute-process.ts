import { defineStep } from '../../engine/define-step.js';
import { isStop } from '../../engine/execution.js';
import { runProgram } from '../../engine/program.js';
import { expanded, fieldName, flag, list, onlyIf } from '../../engine/settings.js';
import { messageOf } from '../../model/errors.js';
import { field } from '../../values/field.js';
import { ValueError } from '../../values/value.js';
import { declareTableUse } from '../shared/table-users.js';

interface Outcome {
  output: string | null;
  errors: string;
  status: number;
}

async function outcomeOf([command, ...args]: string[], delimiter: string, signal: AbortSignal): Promise<Outcome> {
  let [output, errors] = ['', ''];
  try {
    const status = await runProgram(command, args, {
      signal,
      onOutput: (line) => (output += output ? delimiter + line : line),
      onError: (line) => (errors += errors ? delimiter + line : line),
    });
    return { output, errors, status };
  } catch (error) {
    if (isStop(error)) throw error;
    return { output: null, errors: `Cannot run program "${command}": ${messageOf(error)}`, status: 1 };
  }
}

export default defineStep({
  type: 'ExecProcess',
  reaches: () => ['programs'],
  summary: 'Runs a program for each row, without a shell, and adds its output and exit status.',
  settings: {
    command: fieldName('processfield', { about: 'Split at blanks, unless the arguments are in fields.' }),
    argumentFields: onlyIf(
      flag('argumentsInFields'),
      list('argumentFields/argumentField', { name: fieldName('argumentFieldName') }),
    ),
    outputField: expanded('resultfieldname'),
    errorField: expanded('errorfieldname'),
    statusField: expanded('exitvaluefieldname'),
    failsOnStatus: flag('failwhennotsuccess'),
    delimiter: expanded('outputlinedelimiter'),
  },
  errorCode: 'ExecProcess001',
  keepsLazy: true,
  start: ({ step }) => declareTableUse(step, 'any table'),
  layout: ({ settings, input }) =>
    input.add(
      ...[
        field(settings.outputField, 'String', { length: 100 }),
        field(settings.errorField, 'String', { length: 100 }),
        field(settings.statusField, 'Integer', { length: 10, precision: 0 }),
      ].filter(({ name }) => name),
    ),
  create({ settings, input, step }) {
    const commandOf = input.find(settings.command).readerAs('String');
    const readers = settings.argumentFields?.map(({ name }) => input.find(name).readerAs('String'));
    return {
      async slowRow(row) {
        const command = commandOf(row) ?? '';
        if (!command.trim()) throw new ValueError('The command is empty.', settings.outputField);
        const words = readers
          ? [command, ...readers.map((read) => read(row) ?? '')]
          : command.trim().split(/[ \t\n\r\f]+/);
        const { output, errors, status } = await outcomeOf(words, settings.delimiter, step.signal);
        if (status && settings.failsOnStatus)
          throw new ValueError(`${words[0]} ended with status ${status}: ${errors || output}`, settings.outputField);
        if (settings.outputField) row.push(output);
        if (settings.errorField) row.push(errors);
        if (settings.statusField) row.push(status);
        return row;
      },
    };
  },
});
