import { findAll } from '../../document/xml.js';
import { custom, type Setting } from '../../sdk/index.js';
import { UnsupportedError } from '../../values/errors.js';

const NO_CLUSTER = /^$|^(LOCAL|STATIC|S3)-(SOURCE|DEST)-FILE-/;

/** Kettle puts a named cluster's address before a plain path. samovar does not know it, and must not take the path as local. */
export const clusterSetting: Setting<undefined> = {
  ...custom(
    'file/source_configuration_name',
    'A file on a cluster must have a whole URL, which `--map-path` can map.',
    (node, { variables }) => {
      const clusters = findAll(node, 'file/source_configuration_name');
      for (const [i, { text }] of findAll(node, 'file/name').entries()) {
        const cluster = clusters.at(i)?.text ?? '';
        if (NO_CLUSTER.test(cluster) || /^(\w+:|\$\{)/.test(variables.expand(text))) continue;
        throw new UnsupportedError(
          `A path on the Hadoop cluster "${cluster}"`,
          'Write it as a whole URL, and map that with --map-path.',
        );
      }
      return undefined;
    },
  ),
  label: 'Hadoop cluster',
};
