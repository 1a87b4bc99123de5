import { ktr } from './files.js';
import { run } from './run.js';

/** Declared fields from 'name', 'name:Type' or 'name:Type:mask', with more tags for each. */
export const fieldsOf = (fields, more = undefined) => ({
  field: fields.map((each) => {
    const [name, type = 'String', ...mask] = each.split(':');
    return { name, type, format: mask.join(':'), repeat: false, ...more?.(name) };
  }),
});

/** Runs one reading step, named read. Gives its rows, or the log if it fails. */
export async function readWith(step, folder) {
  const { ok, rows, log } = await run(ktr([{ name: 'read', ...step }]), { folder });
  return ok ? rows['read'] : log;
}
