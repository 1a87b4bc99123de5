/** Beyond so many in a document, or under one element, paths are made anew for each element. */
const MAX_PATHS = 10_000;
const MAX_CHILDREN = 200;

/** What all the elements at one path have in common. */
export interface ElementPath {
  tagName: string;
  name: string | null;
  path: string;
  level: number;
  children: ElementPath[];
  /** The place in `children` of the child that came last. The one after it is the most likely to come next. */
  latest: number;
}

/** Makes the path of each element only once, however often it comes. */
export class ElementPaths {
  readonly top: ElementPath = { tagName: '', name: null, path: '', level: 0, children: [], latest: 0 };
  #count = 0;

  constructor(private readonly nameOf: (tagName: string) => string) {}

  childOf(parent: ElementPath, tagName: string): ElementPath {
    const { children } = parent;
    for (let tries = 0; tries < children.length; tries++) {
      parent.latest = parent.latest + 1 < children.length ? parent.latest + 1 : 0;
      if (children[parent.latest].tagName === tagName) return children[parent.latest];
    }
    // A slice would keep all the text that it is from in memory.
    const own = Buffer.from(tagName).toString();
    const name = this.nameOf(own);
    const path = [parent.path, name].join('/');
    const child = { tagName: own, name, path, level: parent.level + 1, children: [], latest: 0 };
    if (children.length < MAX_CHILDREN && this.#count++ < MAX_PATHS) parent.latest = children.push(child) - 1;
    return child;
  }
}
