/** Text that is no number, choice, field, date mask, regular expression, XPath or formula. */
const JUNK = 'zq[(';

/** Tags that name or draw a step, and are no setting of its own. */
const NOT_SETTINGS = /^(name|type|description|distribute|GUI|partitioning|parallel|draw|nr|xloc|yloc)$/;

/** Each way to fill with junk, empty or leave out one tag of one step of a .ktr's text. */
export function mutationsOf(source: string) {
  const mutations = [];
  const open = [];
  for (const { 0: whole, 1: closes, 2: name, 3: isEmpty, index } of source.matchAll(/<(\/?)([\w-]+)[^>]*?(\/?)>/g)) {
    if (!closes) open.push({ name, start: index, inner: index + whole.length });
    if (!closes && !isEmpty) continue;
    const tags = open.map((each) => each.name);
    const { start, inner } = open.pop();
    if (tags[1] !== 'step' || tags.length < 3 || NOT_SETTINGS.test(tags[2]) || source.slice(inner, index).includes('<'))
      continue;
    const type = /<type>(.*?)</.exec(source.slice(open[1].start))[1];
    const elements = { junk: `<${name}>${JUNK}</${name}>`, ...(inner < index && { empty: `<${name}/>`, missing: '' }) };
    for (const [kind, element] of Object.entries(elements)) {
      const text = () => source.slice(0, start) + element + source.slice(index + whole.length);
      mutations.push({ what: `${type} ${tags.slice(2).join('/')} ${kind}`, text });
    }
  }
  return mutations;
}
