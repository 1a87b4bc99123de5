import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DecimalSum } from '../src/steps/shared/grouping/accumulators.js';
import { Decimal } from '../src/values/decimal.js';
import { compact } from '../src/values/long.js';

test('a sum of BigNumbers has the value and scale of adding them one by one', () => {
  const units = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.bigInt().map(compact));
  const scales = fc.oneof(fc.nat(4), fc.integer({ min: -3, max: 30 }));
  const amounts = fc.option(fc.tuple(units, scales).map(([each, scale]) => new Decimal(each, scale)));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(3), amounts), { size: 'medium' }), (rows) => {
      const sum = new DecimalSum();
      const expected = [null, null, null, null];
      for (const [group, amount] of rows) {
        sum.add(group, amount);
        if (amount) expected[group] = expected[group]?.add(amount) ?? amount;
      }
      expect(expected.map((_, group) => sum.result(group))).toEqual(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});
