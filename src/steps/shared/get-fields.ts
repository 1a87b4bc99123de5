// What the declarations of "Get fields" have in common.
import type { GetFields } from '../../sdk/index.js';

/** One item for each input field, with its name in the tag `name`. */
export const inputNames: GetFields = { from: 'input', name: 'name' };

/** The tags of `fieldSettings`, by what they get. A step that writes text gets no length, since it would cut and pad to it. */
export const formatTags = {
  name: 'name',
  type: 'type',
  mask: 'format',
  currency: 'currency',
  decimal: 'decimal',
  grouping: 'group',
};

export const fieldTags = { ...formatTags, length: 'length', precision: 'precision' };
