import type { StepDefinition } from '../../sdk/index.js';
import { clusterSetting } from '../shared/named-cluster.js';
import { defineTextInput } from '../shared/text/text-input.js';

const summary =
  'Reads files as Text file input does, from any place that samovar can reach. That does not include HDFS.';
const textInput = defineTextInput('HadoopFileInputPlugin', summary, 'new');

export default {
  ...textInput,
  name: 'Hadoop file input',
  settings: { ...textInput.settings, cluster: clusterSetting },
} satisfies StepDefinition;
