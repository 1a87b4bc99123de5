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
  makes?: readonly {
    name: string;
    from: readonly string[];
    /** The info step that has those fields. */ step?: string;
  }[];
  /** The fields that choose which values its new fields get, as the keys of a look-up do. */
  chooses?: readonly string[];
  /**
   * The fields that decide which rows it puts out, where to and in what order, or `'reads'` for all that it looks at. The
   * default is `'reads'` for a source, a join or an aggregate, and none for a sink. Of any other step, it is unknown.
   */
  decides?: readonly string[] | 'reads';
  /** How a join makes one stream of its inputs. Without it, the lineage of its fields is unknown. */
  joins?: 'side by side' | 'by position';
  /** The step whose fields come first, in place of those of the first hop. */
  firstInput?: string;
  /** Where its rows also go, outside its transformation. */
  gives?: 'parent rows' | 'result rows';
  /** The variables that it sets, each from a field. */
  sets?: readonly { name: string; from: string }[];
}

/** The flow of a step whose settings name every field that it reads, and which passes all fields on. */
export const fromSettings = (): FieldFlow => ({});

/** The same, for a step that puts out one row for each that it gets, in their order. */
export const rowForRow = (): FieldFlow => ({ decides: [] });

/** The same, for a step in which all that it reads decides which rows it puts out. */
export const choosesRows = (): FieldFlow => ({ decides: 'reads' });

/** Whether a name may be that of a field after a join or a clash of names has given it a number, as in `id_1`. */
export function isSameOrNumbered(name: string, fieldName: string): boolean {
  const given = name.toLowerCase();
  const own = fieldName.toLowerCase();
  return given.startsWith(own) && /^(_\d+)*$/.test(given.slice(own.length));
}
