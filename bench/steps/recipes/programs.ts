import { listed, type Recipes } from '../recipe.js';

const formula = (formula_string: string) => ({
  formula: { field_name: 'total', formula_string, value_type: 'Number' },
});

const JAVA_CLASS = `
public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
  Object[] row = getRow();
  if (row == null) { setOutputDone(); return false; }
  row = createOutputRow(row, data.outputRowMeta.size());
  get(Fields.Out, "total").setValue(row, get(Fields.In, "amount").getNumber(row) * 1.2);
  putRow(data.outputRowMeta, row);
  return true;
}`;

export const programRecipes: Recipes = ({ fields }) => {
  const filename = 'child.ktr';
  const mapped = [{ type: 'MappingInput', ...listed(...fields) }, { type: 'MappingOutput' }];
  const mapping = {
    tags: { filename, mappings: { input: { mapping: null }, output: { mapping: null } } },
    child: mapped,
  };
  return {
    Formula: { tags: formula('IF([kind] = "A"; [amount] * 1.2; [amount])') },
    Janino: { tags: formula('kind.equals("A") ? amount * 1.2 : amount') },
    JavaFilter: { tags: { condition: 'amount > 5000' } },
    Mapping: mapping,
    RowsToResult: { tags: {} },
    ScriptValueMod: {
      tags: {
        compatible: false,
        jsScripts: {
          jsScript: { jsScript_type: 0, jsScript_script: 'var total = kind == "A" ? amount * 1.2 : amount;' },
        },
        ...listed({ name: 'total', type: 'Number' }),
      },
    },
    SimpleMapping: mapping,
    SingleThreader: {
      tags: { filename, batch_size: 100, inject_step: 'MappingInput', retrieve_step: 'MappingOutput' },
      child: mapped,
    },
    TransExecutor: { tags: { filename, group_size: 100 }, child: [{ type: 'RowsFromResult', ...listed(...fields) }] },
    UserDefinedJavaClass: {
      tags: {
        definitions: { definition: { class_name: 'Processor', class_source: JAVA_CLASS } },
        clear_result_fields: false,
        ...listed({ field_name: 'total', field_type: 'Number' }),
      },
    },
  };
};
