/** The global object of a script's scope. */
export type Global = typeof globalThis & Record<string, unknown>;

/** Adds properties that `for in` does not see. */
export function define(target: object, properties: object): void {
  for (const [name, value] of Object.entries(properties) as [string, unknown][])
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
}
