import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { LiveSchemas } from '../../src/database/schema/live-schema.js';
import { SettingsEditor } from '../../src/document/settings/editor.js';
import { saveDocument } from '../../src/document/xml-save.js';
import { planLayouts } from '../../src/planner/layouts.js';
import { Databases } from '../../src/planner/tables/databases.js';
import { variablesOf } from '../../src/planner/variables.js';
import { Variables } from '../../src/project/variables.js';
import { getFields } from '../../src/tools/edit/get-fields/get-fields.js';
import { completeListItems } from '../../src/tools/edit/new-parts/new-parts.js';
import { projectRuntime } from '../../src/tools/run/project.js';
import { scratch } from './files.js';
import { run } from './run.js';

/** Gets the fields of a list of the step `it`. `rows` adds them to the list and runs the file. */
export async function ask(source, listTag, files = {}, folder = scratch(files)) {
  const file = path.join(scratch({ 'main.ktr': source, ...files }), 'main.ktr');
  const schemas = new LiveSchemas();
  onTestFinished(() => schemas.close());
  const context = Object.assign(await projectRuntime({}), { describer: new Databases(schemas, new Set()) });
  const definition = context.workspace.load(file);
  const start = { runtime: context, variables: new Variables([['DIR', folder]]) };
  const node = definition.steps.find(({ name }) => name === 'it');
  const [input] = (await planLayouts(definition, start)).get('it').inputs.values();
  const variables = variablesOf(definition, start);
  const items = await getFields({ context, definition, node, variables, input: input?.layout, listTag });

  async function rows() {
    const { settings } = await context.steps.load(node.type);
    new SettingsEditor(settings, [node.xml]).set(listTag, items);
    completeListItems('transformation', node.type, settings, node.xml, ({ line }) => line === 0);
    const result = await run(Buffer.from(saveDocument(definition.xml)).toString(), { folder });
    expect(result.ok, result.log).toBe(true);
    return result.rows.it;
  }
  const kinds = items.map(({ name, type, format }) => [name, type, format].filter(Boolean).join(':'));
  return { items, kinds, rows, folder };
}
