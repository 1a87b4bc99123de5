import { ktr } from './files.js';
import { run } from './run.js';

/** A JavaScript step. A result is 'name' or 'name:Type'. */
export const script = (main, results = [], { first = '', last = '', compatible = false } = {}) => ({
  name: 'js',
  type: 'ScriptValueMod',
  compatible,
  jsScripts: {
    jsScript: [main, first, last].map((text, type) => ({
      jsScript_type: type,
      jsScript_name: `tab ${type}`,
      jsScript_script: text,
    })),
  },
  fields: { field: results.map((each) => ({ name: each.split(':')[0], type: each.split(':')[1] ?? 'String' })) },
});

/** Runs the body of a method in a Java class step, and gives its result as text, or else the log. `packages` are imported. */
export async function javaResult(body, { packages = '', file = {}, ...options } = {}) {
  const imports = packages
    .split(/\s+/)
    .filter(Boolean)
    .map((name) => `import ${name}.*;`);
  const source = `${imports.join(' ')}
    Object result() throws Exception { ${body} }
    public boolean processRow(StepMetaInterface smi, StepDataInterface sdi) throws KettleException {
      putRow(data.outputRowMeta, new Object[] { "" + result() });
      return false;
    }`;
  const step = {
    name: 'java',
    type: 'UserDefinedJavaClass',
    definitions: { definition: { class_type: 'TRANSFORM_CLASS', class_source: source } },
    fields: { field: { field_name: 'out', field_type: 'String' } },
  };
  const { ok, rows, log } = await run(ktr([step], file), options);
  return ok ? rows.java[0][0] : log;
}
