import type { NodeDefinition } from '../document/definition.js';
import { UnsupportedError } from '../values/errors.js';
import type { EntryDefinition } from '../sdk/define-entry.js';
import type { StepDefinition } from '../sdk/define-step.js';

import { typesIn, type Registry, type TypeLoaders } from '../sdk/registry.js';

export class Catalog<Definition> {
  readonly #loaded = new Map<string, Definition>();
  readonly #loaders: TypeLoaders<Definition>;
  readonly #plugins = new Set<Definition>();

  /** Chooses what runs in place of each step or entry, as tests and previews do. `load` gives the real one. */
  standIn: ((node: NodeDefinition, load: () => Promise<Definition>) => Promise<Definition>) | undefined;

  constructor(
    private readonly noun: string,
    registry: Registry<Definition>,
  ) {
    this.#loaders = typesIn(registry);
  }

  get types(): string[] {
    return Object.keys(this.#loaders);
  }

  /** Adds a user's own type, or replaces one of ours. */
  add(type: string, definition: Definition): void {
    this.#loaded.set(type, definition);
    this.#plugins.add(definition);
  }

  /** Whether another thread gets the same definition by loading the type. */
  isBuiltIn(type: string, definition: Definition): boolean {
    return this.#loaded.get(type) === definition && !this.#plugins.has(definition);
  }

  /** What runs for a step or entry of a file. */
  of(node: NodeDefinition): Promise<Definition> {
    return this.standIn ? this.standIn(node, () => this.load(node.type)) : this.load(node.type);
  }

  async load(type: string): Promise<Definition> {
    const loaded = this.#loaded.get(type);
    if (loaded) return loaded;
    const known = this.types.find((each) => each.toLowerCase() === type.toLowerCase());
    if (known === undefined) throw new UnsupportedError(`The ${this.noun} type "${type}"`);
    const { default: definition } = await this.#loaders[known]();
    this.#loaded.set(type, definition);
    return definition;
  }
}

export type StepCatalog = Catalog<StepDefinition>;
export type EntryCatalog = Catalog<EntryDefinition>;
