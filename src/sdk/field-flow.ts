export interface Rename {
  from: string;
  to: string;
}

/**
 * What a step does with the fields of all its inputs, beyond what its `fieldName`, `changedField` and `newField` settings say.
 * Readers leave a field null if no later step reads it, so a flow must name every field whose value the step looks at.
 */
export interface FieldFlow {
  /** The fields whose values it looks at. */
  reads?: readonly string[] | 'all';
  /** The fields that it looks at only to give them another value or type. */
  changes?: readonly string[];
  /** The fields that it passes on under their own names. The default is all that it does not rename or drop. */
  keeps?: readonly string[];
  renames?: readonly Rename[];
  drops?: readonly string[];
  /**
   * What the fields that it adds are made from. By default, a `newField` in a list is made from the fields that the same
   * item names, and any other new field from all that the step reads.
   */
  makes?: readonly { name: string; from: readonly string[] }[];
}

/** The flow of a step whose settings name every field that it reads, and which passes all fields on. */
export const fromSettings = (): FieldFlow => ({});

/** Whether a name may be that of a field after a join or a clash of names has given it a number, as in `id_1`. */
export function isSameOrNumbered(name: string, fieldName: string): boolean {
  const given = name.toLowerCase();
  const own = fieldName.toLowerCase();
  return given.startsWith(own) && /^(_\d+)*$/.test(given.slice(own.length));
}
