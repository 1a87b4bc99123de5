import { find, textAt, type XmlNode } from '../../../document/xml.js';
import { elementAt } from '../../../document/xml-edit.js';
import {
  choice,
  custom,
  flag,
  group,
  integer,
  list,
  newField,
  numberedTexts,
  onlyIf,
  path,
  required,
  text,
  usedIf,
  valueType,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';

/** The texts of the tags `frame_name0`, `frame_name1` and so on, inside `holder`. */
function numberedIn(holder: string, prefix: string, about: string): Setting<string[]> {
  const { write } = numberedTexts(prefix);
  function written(node: XmlNode): string[] {
    const texts: string[] = [];
    while (find(node, `${holder}/${prefix}${texts.length}`))
      texts.push(textAt(node, `${holder}/${prefix}${texts.length}`));
    return texts;
  }
  return custom(holder, about, written, { written, write: (node, texts) => write(elementAt(node, holder), texts) });
}

export const pythonSettings = {
  steps: {
    ...numberedIn('incoming_step_names', 'step_name', 'The steps whose rows become data frames.'),
    label: 'Input steps',
    names: 'step' as const,
  },
  frames: {
    ...numberedIn('frame_names', 'frame_name', 'The Python variable for the rows of each input step.'),
    label: 'Pandas frame names',
  },
  portion: choice('rows_to_process', ['ALL', 'Batch', 'Row by Row'], { label: 'Number of Rows to Process' }),
  batchSize: usedIf(
    ({ portion }: { portion: string }) => portion === 'Batch',
    integer('rows_to_process_size', { label: 'Size', default: 0, about: 'The rows in a batch. With 0, it has all.' }),
  ),
  sampling: onlyIf(
    flag('reservoir_sampling', { label: 'Reservoir Sampling' }),
    group('', {
      size: integer('reservoir_sampling_size', { label: 'Sample size', default: 0, about: 'With -1, it is 100,000.' }),
      seed: integer('reservoir_sampling_seed', { label: 'Random seed', default: 0 }),
    }),
  ),
  script: text('py_script', { label: 'Manual Python Script', language: 'text' }),
  scriptFile: onlyIf(
    flag('load_script_at_runtime', { label: 'Load Script from File at Runtime' }),
    required(path('script_to_load', { label: 'Script File Location' })),
  ),
  variables: text('py_vars_to_get', {
    label: 'Python Variables to Get',
    about:
      'Their names, separated by commas. One data frame gives its rows. Otherwise there is one row of their texts.',
  }),
  allowsUnset: flag('continue_on_unset_vars', { label: 'Continue on unset variables' }),
  includesInput: flag('include_input_as_output', {
    label: 'Include Input Fields as Output Fields',
    about: 'An output field with the name of an input field gets the value of the input row at the same place.',
  }),
  includesIndex: flag('include_frame_row_index', { label: 'Include frame row index as an output field' }),
  fields: list(
    'output_fields/output_field',
    { name: newField('field_name', { label: 'Name' }), type: valueType('type', { label: 'Type', default: 'String' }) },
    { label: 'Output Fields', about: "Without any, they are those of the script's first result." },
  ),
};

export type PythonSettings = SettingsOf<typeof pythonSettings>;

export const variablesToGet = ({ variables }: PythonSettings): string[] =>
  variables.split(',').flatMap((name) => name.trim() || []);
