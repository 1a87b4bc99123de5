import { entryRegistry } from '../../entries/registry.js';
import { catalogFor } from '../../planner/context.js';
import { stepRegistry } from '../../steps/registry.js';
import { sameName } from '../../values/names.js';
import type { Edited } from './edited.js';
import type { TypeView } from './protocol.js';

/** Kettle has one type of entry for these two. */
const SPECIAL_ENTRIES: TypeView[] = [
  { type: 'SPECIAL', name: 'Start', category: 'General', summary: 'Begins a job, at once or on a timer.' },
  { type: 'DUMMY', name: 'Dummy', category: 'General', summary: 'Passes on the result that it gets.' },
];

/** The type as a file names it, for a type of the palette. */
export const writtenType = (type: string): string => (type === 'DUMMY' ? 'SPECIAL' : type);

export function typeViewOf(edited: Edited, type: string): TypeView {
  const isJob = edited.definition.kind === 'job';
  const special = isJob && SPECIAL_ENTRIES.find((each) => each.type === type);
  if (special) return special;
  const definition = edited.typeOf({ type });
  if (!definition) {
    const summary = 'samovar cannot run this type. It is kept as it is, and can be edited as XML.';
    return { type, name: type, category: '', summary };
  }
  const categories = Object.entries<object>(isJob ? entryRegistry : stepRegistry);
  const [category = 'Plugins'] =
    categories.find(([, types]) => Object.keys(types).some((each) => sameName(each, type))) ?? [];
  return { type, name: definition.name ?? type, category, summary: definition.summary.replaceAll('`', '') };
}

/** Every type that can be added to a file. */
export async function paletteOf(edited: Edited): Promise<TypeView[]> {
  const catalog = catalogFor(edited.start.runtime, edited.definition);
  const types = [...catalog.types, ...catalog.pluginTypes];
  await edited.loadTypes(types);
  // Some types have a second name in older files.
  const distinct = new Set(types.map((type) => edited.typeOf({ type })?.type ?? type));
  const listed = [...distinct].flatMap((type) => (type === 'SPECIAL' ? ['SPECIAL', 'DUMMY'] : type));
  const views = listed.map((type) => typeViewOf(edited, type));
  const rankOf = ({ category }: TypeView): number => views.findIndex((each) => each.category === category);
  return views.toSorted((a, b) => rankOf(a) - rankOf(b) || a.name.localeCompare(b.name, 'en'));
}
