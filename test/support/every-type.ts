import { entryRegistry } from '../../src/entries/registry.js';
import { typesIn } from '../../src/sdk/registry.js';
import { stepRegistry } from '../../src/steps/registry.js';

/** Every registered step and entry, with its settings. */
export async function everyType() {
  const registries = { transformation: stepRegistry, job: entryRegistry };
  const all = Object.entries(registries).flatMap(([kind, registry]) =>
    Object.entries(typesIn(registry)).map(async ([type, load]) => ({
      kind,
      type,
      settings: (await load()).default.settings,
    })),
  );
  return Promise.all(all);
}
