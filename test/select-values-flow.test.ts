import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Variables } from '../src/project/variables.js';
import { selectionFlow } from '../src/steps/shared/select-values/flow.js';
import selectValues from '../src/steps/transform/select-values.js';
import { attempt } from '../src/values/errors.js';
import { field } from '../src/values/field.js';
import { Layout } from '../src/values/layout.js';

const stages = (given) => ({ selected: [], selectsUnspecified: false, removed: [], changes: [], ...given });
const item = (name, rename = '') => ({ name, rename, type: 'None', length: -2, precision: -2 });

test('each stage uses the names that the one before gives', () => {
  const flow = selectionFlow(
    stages({ selected: [item('a', 'x'), item('b'), item('c', 'y')], removed: [item('y')], changes: [item('x', 'z')] }),
  );
  expect(flow).toEqual({ keeps: ['b'], renames: [{ from: 'a', to: 'z' }], changes: ['a'] });
});

test('without a selection, only the removed fields are dropped', () => {
  const flow = selectionFlow(stages({ removed: [item('a')], changes: [item('b')] }));
  expect(flow).toEqual({ drops: ['a'], renames: [], changes: ['b'] });
});

test('the flow gives every name under which an input field comes out', () => {
  const inputs = fc.shuffledSubarray(['a', 'b', 'b_1', 'c'], { minLength: 3 });
  const name = fc.constantFrom('a', 'b', 'b', 'b_1', 'b_2', 'b_1_1', 'c');
  const rename = fc.oneof(fc.constant(''), name);
  const items = fc.array(
    fc.tuple(name, rename).map((names) => item(...names)),
    { maxLength: 2 },
  );
  const allSettings = fc.record({ selected: items, selectsUnspecified: fc.boolean(), removed: items, changes: items });

  const property = fc.property(inputs, allSettings, (names, settings) => {
    // A field's comment tells which input field it came from.
    const input = new Layout(names.map((each) => field(each, 'String', { comments: each })));
    const output = attempt(() =>
      selectValues.layout({ settings, input, variables: new Variables(), info: () => input }),
    );
    fc.pre(output !== undefined);

    const { keeps, renames, drops } = selectionFlow(settings);
    for (const { name: outputName, comments: from } of output.fields) {
      const newNames = renames.filter((each) => each.from === from).map(({ to }) => to);
      const isKept = keeps ? keeps.includes(from) : !newNames.length && !drops.includes(from);
      const allowed = isKept ? [from, ...newNames] : newNames;
      // A clash of names adds a number, which the planner allows for.
      expect(outputName).toMatch(new RegExp(`^(${allowed.join('|')})(_\\d+)*$`));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
