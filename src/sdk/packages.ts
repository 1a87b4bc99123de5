/** The names of optional packages, or a function of the settings that gives them. */
// The method's type lets a declaration for its own settings stand where one for any settings is expected.
export type Packages<Settings> = readonly string[] | { of(settings: Settings): readonly string[] }['of'];
