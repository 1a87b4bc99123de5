import { defineStep } from '../../sdk/index.js';
import { clusterSetting } from '../shared/named-cluster.js';
import { textOutput, type TextOutput } from '../shared/text/text-output.js';

const settings = { ...textOutput.settings, cluster: clusterSetting };

export default defineStep<typeof settings, TextOutput, undefined, Uint8Array>({
  type: 'HadoopFileOutputPlugin',
  name: 'Hadoop file output',
  kind: 'sink',
  summary: 'Writes rows as Text file output does, to any file that samovar can reach. That does not include HDFS.',
  ...textOutput,
  settings,
});
