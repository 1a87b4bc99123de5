import { maskSecrets } from '../../project/secrets.js';
import { field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { toJson } from '../../values/json.js';
import { isDateType, type Value, type ValueType } from '../../values/value.js';
import { preview, type PreviewOptions } from '../preview.js';
import { addNode } from './changes/canvas.js';
import { withEdited } from './edited.js';
import { nodeWithId } from './parts.js';
import { kindOfPart, type PartId, type Preview } from './protocol.js';

const MAX_CELL_LENGTH = 2000;

function cellMaker(type: ValueType): (value: Value) => string | null {
  // A date is shown in the run's zone, without a fraction that is zero.
  const format = formatter(field('date', type));
  return (value) => {
    if (value === null) return null;
    if (isDateType(type)) return String(format(value)).replace(/\.0+$/, '');
    const text = maskSecrets(String(toJson(value, type)));
    return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH)}…` : text;
  };
}

/** The rows that a step puts out, or that go down a hop. A hop's are those of a Dummy that is put on it. */
export function previewedRows(file: string, part: PartId, options: PreviewOptions): Promise<Preview> {
  return withEdited(file, options, async (edited) => {
    const { selection = [part] } =
      kindOfPart(part) === 'hop' ? await addNode(edited, 'Dummy', { x: 0, y: 0 }, part) : {};
    const unsaved = { ...options.unsaved, [file]: edited.toBytes().toString('base64') };
    const { layout, rows } = await preview(file, nodeWithId(edited.definition, selection[0]).name, {
      ...options,
      unsaved,
    });
    const fields = layout.fields.map(({ name, type }) => ({ name, type }));
    const makers = fields.map(({ type }) => cellMaker(type));
    return { fields, rows: rows.map((row) => makers.map((make, i) => make(row[i]))) };
  });
}
