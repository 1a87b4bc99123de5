// The fields of MongoDB output, and where each goes in a document.
import { choice, expanded, expandedField, flag, type SettingsOf } from '../../../sdk/index.js';

export const writtenField = {
  name: expandedField('incoming_field_name', { label: 'Name', inject: 'INCOMING_FIELD_NAME' }),
  path: expanded('mongo_doc_path', {
    label: 'Mongo document path',
    inject: 'MONGO_DOCUMENT_PATH',
    about: 'Such as `order.items[0]`.',
  }),
  usesName: flag('use_incoming_field_name_as_mongo_field_name', {
    label: 'Use field name',
    inject: 'INCOMING_AS_MONGO',
    about: "The field's name ends the path.",
  }),
  writesNull: flag('allow_null', {
    label: 'NULL values',
    inject: 'INSERT_NULL',
    about: 'Otherwise a null is left out.',
  }),
  isJson: flag('json_field', {
    label: 'JSON',
    inject: 'JSON',
    about: 'Without a path and a name, it is the whole document or the whole filter.',
  }),
  isMatched: flag('update_match_field', { label: 'Match field for update', inject: 'UPDATE_MATCH_FIELD' }),
  operator: expanded('modifier_update_operation', {
    label: 'Modifier operation',
    inject: 'MODIFIER_OPERATION',
    default: 'N/A',
    about: 'Such as `$set`, `$inc` or `$push`.',
    suggestions: ['N/A', '$set', '$inc', '$push'],
  }),
  policy: choice('modifier_policy', ['Insert&Update', 'Insert', 'Update'], {
    label: 'Modifier policy',
    inject: 'MODIFIER_POLICY',
  }),
};

export type WrittenField = SettingsOf<typeof writtenField>;

export const fullPath = ({ path, name, usesName }: WrittenField): string =>
  [path, usesName && name].filter(Boolean).join('.');

export const isWholeDocument = (field: WrittenField): boolean => field.isJson && !fullPath(field);

export const isModifier = ({ isMatched, operator }: WrittenField): boolean => !isMatched && operator !== 'N/A';

export function verifyFields(fields: readonly WrittenField[], mode: 'insert' | 'replace' | 'modify'): void {
  const written = fields.filter(({ isMatched }) => !isMatched);
  if (mode !== 'insert' && written.length === fields.length) throw new Error('An update needs a field to match.');
  if (mode === 'modify' && !fields.some(isModifier))
    throw new Error('A modifier update needs a field with a modifier operation.');
  if (mode !== 'modify' && written.some(isWholeDocument)) {
    if (written.length > 1)
      throw new Error('A field that is the whole document must be the only one that is not matched.');
    return;
  }
  const placed =
    mode === 'modify'
      ? fields.filter((field) => isModifier(field) || (field.isMatched && !isWholeDocument(field)))
      : fields;
  const unplaced = placed.find((field) => !/^[^[]/.test(fullPath(field)));
  if (unplaced)
    throw new Error(`The field "${unplaced.name}" needs a document path that starts with a name, or "Use field name".`);
}
