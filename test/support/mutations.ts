/** Text that is no number, choice, field, date mask, regular expression, XPath or formula. */
const JUNK = 'zq[(';

/** Tags that name or draw a step, and are no setting of its own. */
const NOT_SETTINGS = /^(name|type|description|distribute|GUI|partitioning|parallel|draw|nr|xloc|yloc)$/;

/** Another value of the same form, which a setting is likely to accept. */
function nearValueOf(value: string) {
  if (/^[YN]$/.test(value)) return value === 'Y' ? 'N' : 'Y';
  return /^-?\d{1,9}$/.test(value) ? String(Number(value) + 1) : undefined;
}

/**
 * Each way to fill with junk, empty or leave out one tag of one step or entry of a file's text. With `withNearValues`,
 * also each way to turn a switch or to add one to a number.
 */
export function mutationsOf(source: string, { withNearValues = false } = {}) {
  const mutations = [];
  const open = [];
  for (const { 0: whole, 1: closes, 2: name, 3: isEmpty, index } of source.matchAll(/<(\/?)([\w-]+)[^>]*?(\/?)>/g)) {
    if (!closes) open.push({ name, start: index, inner: index + whole.length });
    if (!closes && !isEmpty) continue;
    const depth = open[1]?.name === 'entries' ? 2 : 1;
    const [part, ...tags] = open.slice(depth).map((each) => each.name);
    const { start, inner } = open.pop();
    const value = source.slice(inner, index);
    if (!/^(step|entry)$/.test(part) || !tags.length || NOT_SETTINGS.test(tags[0]) || value.includes('<')) continue;
    const type = /<type>(.*?)</.exec(source.slice(open[depth].start))[1];
    const near = withNearValues && nearValueOf(value);
    const elements = {
      junk: `<${name}>${JUNK}</${name}>`,
      ...(value && { empty: `<${name}/>`, missing: '' }),
      ...(near && { near: `<${name}>${near}</${name}>` }),
    };
    for (const [kind, element] of Object.entries(elements)) {
      const text = () => source.slice(0, start) + element + source.slice(index + whole.length);
      mutations.push({ what: `${type} ${tags.join('/')} ${kind}`, text });
    }
  }
  return mutations;
}
