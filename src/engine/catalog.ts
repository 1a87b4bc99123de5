import type { NodeDefinition } from '../model/definition.js';
import { UnsupportedError } from '../model/errors.js';
import type { EntryDefinition } from './define-entry.js';
import type { StepDefinition } from './define-step.js';

/** Modules by the type that Kettle files name them with. Each is imported when a file first needs it. */
export type Registry<Definition> = Record<string, () => Promise<{ default: Definition }>>;

export class Catalog<Definition> {
  readonly #loaded = new Map<string, Definition>();
  readonly #plugins = new Set<Definition>();

  /** Chooses what runs in place of each step or entry, as tests and previews do. `load` gives the real one. */
  standIn: ((node: NodeDefinition, load: () => Promise<Definition>) => Promise<Definition>) | undefined;

  constructor(
    private readonly noun: string,
    private readonly registry: Registry<Definition>,
  ) {}

  get types(): string[] {
    return Object.keys(this.registry);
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
    const { default: definition } = await this.registry[known]();
    this.#loaded.set(type, definition);
    return definition;
  }
}

export type StepCatalog = Catalog<StepDefinition>;
export type EntryCatalog = Catalog<EntryDefinition>;
