/** Modules by the type that Kettle files name them with. Each is imported when a file first needs it. */
export type TypeLoaders<Definition> = Record<string, () => Promise<{ default: Definition }>>;

/** The types in each of Spoon's categories. */
export type Registry<Definition> = Record<string, TypeLoaders<Definition>>;

export const typesIn = <Definition>(registry: Registry<Definition>): TypeLoaders<Definition> =>
  Object.assign({}, ...Object.values(registry)) as TypeLoaders<Definition>;
