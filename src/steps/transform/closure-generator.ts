import { keyOf } from '../../io/spill/records.js';
import { RowList } from '../../io/spill/row-list.js';
import { RowMap } from '../../io/spill/row-map.js';
import { RowSorter } from '../../io/spill/row-sorter.js';
import { defineStep, fieldName, flag, newField } from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { formatter } from '../../values/format.js';
import { Layout } from '../../values/layout.js';
import type { Row, Value } from '../../values/value.js';
import { asHashKey, columnsOf, counterField } from '../shared/rows/columns.js';
import { bucketsFor, valueHasher } from '../shared/rows/hash-map-order.js';
import { storageOf } from '../shared/rows/storage.js';

/** Kettle treats a longer chain of parents as a loop. */
const MAX_DEPTH = 50;

export default defineStep({
  type: 'ClosureGenerator',
  name: 'Closure generator',
  kind: 'aggregate',
  summary:
    'Turns parent and child pairs into a row for each pair of a node and an ancestor. Each node is also paired with itself.',
  settings: {
    parent: fieldName('parent_id_field', { label: 'Parent ID field' }),
    child: fieldName('child_id_field', { label: 'Child ID field' }),
    distance: newField('distance_field', { label: 'Distance field name' }),
    rootIsZero: flag('is_root_zero', {
      label: 'Root is zero (Integer)',
      about: 'A parent of 0 means that there is no parent, as null does.',
    }),
  },
  flow: ({ parent, child }) => ({ keeps: [parent, child] }),
  layout: ({ settings, input }) =>
    Layout.empty.add(
      input.find(settings.parent).field,
      input.find(settings.child).field,
      counterField(settings.distance),
    ),
  create({ settings, input, step }) {
    const parent = input.find(settings.parent);
    const child = input.find(settings.child);
    const asParent = converter(child.field, parent.field);
    const asChild = converter(parent.field, child.field);
    const root = settings.rootIsZero && parent.field.type === 'Integer' ? 0 : null;

    const storage = storageOf(step);
    const parents = new RowMap(storage, keyOf(columnsOf([asHashKey(child.field)])));
    const nodes = new RowList(storage);
    const hashOf = valueHasher(child.field);

    /** A row for the node itself and for each of its ancestors, in the order of Kettle's hash map. */
    function ancestorRows(node: Value): Row[] {
      const rows: Row[] = [];
      for (let key = node, ancestor = asParent(node); ; key = asChild(ancestor)) {
        rows.push([ancestor, node, rows.length]);
        if (rows.length > MAX_DEPTH)
          throw new Error(
            `The parents of ${formatter(child.field)(node)} form a loop, or are ${MAX_DEPTH} or more deep.`,
          );
        ancestor = parents.get([key])?.[0] ?? null;
        if (ancestor === null || ancestor === root) break;
      }
      const bucketOf = bucketsFor(rows.length);
      return rows.sort(([a], [b]) => bucketOf(hashOf(asChild(a))) - bucketOf(hashOf(asChild(b))));
    }

    function* closure(): Generator<Row> {
      const bucketOf = bucketsFor(nodes.size);
      const ordered = new RowSorter(storage, columnsOf([counterField('bucket')]));
      for (const [node] of nodes) ordered.add([bucketOf(hashOf(node)), node]);
      for (const [, node] of ordered.drain()) yield* ancestorRows(node);
    }

    return {
      row(row) {
        const node = [row[child.index]];
        if (!parents.get(node)) nodes.add(node);
        parents.set(node, [row[parent.index]]);
      },
      end: () => step.send(closure()),
    };
  },
});
