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
