import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { PlanningContext } from '../../planner/context.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';

export type Plugin = StepDefinition | EntryDefinition;

/** Parts that steps and entries once had, and what to declare now. To ignore one could let a preview write. */
const REPLACED_PARTS = {
  writes: '`effects`',
  reaches: '`effects`',
  foresee: '`check`',
  consumesRows: "`kind: 'aggregate'`",
};

/** Adds users' own steps and entries, each given as itself or as the module whose default export has it. */
export async function addPlugins(plugins: readonly (Plugin | string)[], context: PlanningContext): Promise<void> {
  for (const given of plugins) {
    const loaded = typeof given === 'string' ? await importPlugins(given) : given;
    for (const plugin of [loaded].flat()) {
      if (!plugin?.type || !plugin.settings)
        throw new Error(`The plugin ${typeof given === 'string' ? given : ''} is not a step or an entry.`);
      for (const [part, replacement] of Object.entries(REPLACED_PARTS)) {
        if (part in plugin)
          throw new Error(`The plugin "${plugin.type}" declares \`${part}\`. Use ${replacement} instead.`);
      }
      if ('run' in plugin) context.entries.add(plugin.type, plugin);
      else context.steps.add(plugin.type, plugin);
    }
  }
}

async function importPlugins(file: string): Promise<Plugin | Plugin[] | undefined> {
  const module = (await import(pathToFileURL(path.resolve(file)).href)) as { default?: Plugin | Plugin[] };
  return module.default;
}
