import { isSameOrNumbered, type FieldFlow } from '../../../sdk/index.js';
import { namesOf, sameName } from '../../../values/names.js';
import { type Names } from '../flows.js';

type Renames = readonly { name: string; rename: string }[];

/** The three stages of Select values, in the order in which they apply. Each uses the names that the one before gives. */
interface Stages {
  selected: Renames;
  selectsUnspecified: boolean;
  removed: Names;
  changes: Renames;
}

const isListed = (items: Names, name: string): boolean => items.some((item) => sameName(item.name, name));

const keepsUnlisted = ({ selected, selectsUnspecified }: Stages): boolean => !selected.length || selectsUnspecified;

/** The names that an input field has after the first stage. */
function selectedNames(stages: Stages, name: string): string[] {
  const items = stages.selected.filter((item) => sameName(item.name, name));
  if (items.length) return items.map((item) => item.rename || item.name);
  if (!keepsUnlisted(stages)) return [];

  // An unlisted field gets a number if a listed one takes its name. That may in turn take the name of a numbered field.
  const taken = stages.selected.map((item) => ({ name: item.rename || item.name }));
  let number = 1;
  while (isListed(taken, `${name}_${number}`)) number++;
  const numbered = `${name}_${number}`;
  if (isListed(taken, name)) return [numbered];
  return stages.selected.some(({ rename }) => rename && isSameOrNumbered(name, rename)) ? [name, numbered] : [name];
}

/** The input fields that may leave the step under another name, or not at all. */
function affectedFields(stages: Stages): string[] {
  const { selected, removed, changes } = stages;
  const names = namesOf(selected);
  if (keepsUnlisted(stages)) {
    const later = namesOf([...removed, ...changes]);
    names.push(...selected.map(({ rename }) => rename), ...later);
    if (selected.length) names.push(...later.map((name) => name.replace(/_\d+$/, '')));
  }
  return [...new Map(names.filter(Boolean).map((name) => [name.toLowerCase(), name])).values()];
}

/** Composes the stages into what becomes of each input field. */
export function selectionFlow(stages: Stages): FieldFlow {
  const { removed, changes } = stages;

  const keeps: string[] = [];
  const drops: string[] = [];
  const changed: string[] = [];
  const renames: { from: string; to: string }[] = [];
  for (const from of affectedFields(stages)) {
    const remaining = selectedNames(stages, from).filter((name) => !isListed(removed, name));
    // The other input fields decide which number a displaced field gets, so it counts as changed and is never left null.
    const isDisplaced = !isListed(stages.selected, from) && remaining.some((name) => !sameName(name, from));
    if (isDisplaced || remaining.some((name) => isListed(changes, name))) changed.push(from);

    const finalNames = remaining.map((name) => changes.find((item) => sameName(item.name, name))?.rename || name);
    if (!finalNames.length) drops.push(from);
    else if (finalNames.length === 1 && sameName(finalNames[0], from)) keeps.push(from);
    else renames.push(...finalNames.map((to) => ({ from, to })));
  }
  return keepsUnlisted(stages) ? { changes: changed, renames, drops } : { changes: changed, renames, keeps };
}
