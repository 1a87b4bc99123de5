import { expect, test } from 'vitest';
import { fieldsReadBy } from '../src/languages/java/fields-read.js';

const readBy = (statement, members = '') =>
  fieldsReadBy({
    name: 'Processor',
    others: [],
    main: `${members}
      public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
        Object[] r = getRow(); // r[0]
        if (r == null) { setOutputDone(); return false; }
        r = createOutputRow(r, data.outputRowMeta.size());
        ${statement}
        putRow(data.outputRowMeta, r);
        return true;
      }`,
  });

test('a class that names its fields reads only those', () => {
  const statement =
    'get(Fields.Out, "c").setValue(r, get(Fields.In, "a b").getString(r) + get(Fields.Out,"d").getObject(r) + "r");';
  expect(readBy(statement)).toEqual(['a b', 'd']);
});

test.each([
  ['Object o = r[1];'],
  ['get(Fields.In, name).getString(r);', 'String name;'],
  ['get(Fields.In, "a" + "b").getString(r);'],
  ['getInputRowMeta().getString(r, 1);'],
  ['Object[] other = r;'],
  ['Object[] other = (r = getRow());'],
  ['kept.add(getRow());', 'java.util.List kept;'],
  ['get(Fields.Out, "c").setValue(r, r);'],
  ['data.outputRowMeta.removeValueMeta(0);'],
  ['getRowFrom(findInfoRowSet("t"));'],
  ['', 'void putRow(RowMetaInterface meta, Object[] row) { logBasic("" + row[0]); }'],
])('a class with `%s` may read any field', (statement, members = '') => {
  expect(readBy(statement, members)).toBeUndefined();
});
