import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { javaCommand, startProgram } from '../../io/process/program.js';
import {
  defineStep,
  expanded,
  fieldName,
  flag,
  list,
  newField,
  onlyIf,
  required,
  rowForRow,
  runsProgram,
} from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { ValueError } from '../../values/value.js';
import { validText } from '../shared/invalid-bytes.js';

interface ProgramResult {
  output: string | null;
  errors: string;
  status: number;
}

/** Joins the lines that a program writes. Bytes that are invalid in the encoding are marked. */
async function textOf(stream: Readable, delimiter: string): Promise<string> {
  const text = charsetNamed('').decodeMarked(await buffer(stream));
  return text
    .replace(/^[\r\n]+|(\r\n?|\n)$/g, '')
    .split(/\r\n?|\n/)
    .join(delimiter);
}

async function runProgram(words: string[], delimiter: string, signal: AbortSignal): Promise<ProgramResult> {
  try {
    const program = await startProgram(javaCommand(words), { signal });
    const [output, errors, status] = await Promise.all([
      textOf(program.output, delimiter),
      textOf(program.errors, delimiter),
      program.ended,
    ]);
    return { output, errors, status };
  } catch (error) {
    signal.throwIfAborted();
    return { output: null, errors: `Cannot run program "${words[0]}": ${messageOf(error)}`, status: 1 };
  }
}

export default defineStep({
  type: 'ExecProcess',
  name: 'Execute a process',
  kind: 'transform',
  summary: 'Runs a program for each row, without a shell, and adds its output and exit status.',
  differences: [
    "If the program's output is used later and has bytes that are invalid in the default encoding, the row fails. Kettle replaces them with U+FFFD.",
  ],
  settings: {
    command: required(
      fieldName('processfield', {
        label: 'Process field',
        about: 'The field with the command. It is split into words at blanks, unless the arguments are in fields.',
      }),
    ),
    argumentFields: onlyIf(
      flag('argumentsInFields', { label: 'Arguments in Fields' }),
      list(
        'argumentFields/argumentField',
        { name: required(fieldName('argumentFieldName', { label: 'Field Name' })) },
        { label: 'Argument Fields' },
      ),
    ),
    outputField: newField('resultfieldname', {
      label: 'Result fieldname',
      about: "The new field for the program's standard output.",
      expands: true,
    }),
    errorField: newField('errorfieldname', {
      label: 'Error fieldname',
      about: "The new field for the program's standard error.",
      expands: true,
    }),
    statusField: newField('exitvaluefieldname', { label: 'Exit value fieldname', expands: true }),
    failsOnStatus: flag('failwhennotsuccess', {
      label: 'Fail if not success',
      about: 'The row fails if the exit status is not 0.',
    }),
    delimiter: expanded('outputlinedelimiter', {
      label: 'Output Line Delimiter',
      about: "The text that joins the lines of the program's output.",
    }),
  },
  flow: rowForRow,
  effects: () => [runsProgram()],
  errorCode: 'ExecProcess001',
  errorField: ({ outputField }) => outputField,
  keepsLazy: true,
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

        const { output, errors, status } = await runProgram(words, settings.delimiter, step.signal);
        if (status && settings.failsOnStatus)
          throw new ValueError(
            `${words[0]} ended with status ${status}: ${(errors || output)?.toWellFormed()}`,
            settings.outputField,
          );

        if (settings.outputField) row.push(output && validText(output, step, row.length, charsetNamed('').name));
        if (settings.errorField) row.push(errors.toWellFormed());
        if (settings.statusField) row.push(status);
        return row;
      },
    };
  },
});
