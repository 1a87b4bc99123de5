import type { NodeDefinition } from '../document/definition.js';
import type { EntryDefinition } from '../sdk/define-entry.js';
import type { StepDefinition } from '../sdk/define-step.js';
import { typesIn, type Registry, type TypeLoaders } from '../sdk/registry.js';
import { UnsupportedError } from '../values/errors.js';
import { sameName } from '../values/names.js';

/** The types of step or of entry that a run can use: the built-in ones, and plugins. */
export class Catalog<Definition> {
  /** Chooses what runs in place of each step or entry, as tests and previews do. `load` gives the real one. */
  mock: ((node: NodeDefinition, load: () => Promise<Definition>) => Promise<Definition>) | undefined;
  readonly #loaders: TypeLoaders<Definition>;
  readonly #loaded = new Map<string, Definition>();
  readonly #plugins = new Set<Definition>();

  constructor(
    private readonly noun: string,
    registry: Registry<Definition>,
  ) {
    this.#loaders = typesIn(registry);
  }

  get types(): string[] {
    return Object.keys(this.#loaders);
  }

  get pluginTypes(): string[] {
    return [...this.#loaded].flatMap(([type, definition]) => (this.#plugins.has(definition) ? type : []));
  }

  /** Adds a user's own type, or replaces a built-in one. */
  add(type: string, definition: Definition): void {
    this.#loaded.set(type, definition);
    this.#plugins.add(definition);
  }

  /** Whether a definition is the one that another thread would get by loading the type. */
  isBuiltIn(type: string, definition: Definition): boolean {
    return this.#loaded.get(type) === definition && !this.#plugins.has(definition);
  }

  /** What runs for a step or entry of a file. */
  of(node: NodeDefinition): Promise<Definition> {
    return this.mock ? this.mock(node, () => this.load(node.type)) : this.load(node.type);
  }

  async load(type: string): Promise<Definition> {
    const loaded = this.#loaded.get(type);
    if (loaded) return loaded;
    const known = this.types.find((each) => sameName(each, type));
    if (known === undefined) throw new UnsupportedError(`The ${this.noun} type "${type}"`);
    const { default: definition } = await this.#loaders[known]();
    this.#loaded.set(type, definition);
    return definition;
  }
}

export type StepCatalog = Catalog<StepDefinition>;
export type EntryCatalog = Catalog<EntryDefinition>;
