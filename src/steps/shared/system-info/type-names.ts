/** Spoon's label and the end of the name of Kettle's constant, for the types where they cannot be derived from the code. */
const irregular: Record<string, [label?: string, constant?: string] | undefined> = {
  '': ['', 'none'],
  'system date (variable)': [undefined, 'system date'],
  'system date (fixed)': [undefined, 'system start'],
  'start date range': ['start date range (Transformation)', 'trans date from'],
  'end date range': ['end date range (Transformation)', 'trans date to'],
  'job start date range': ['start date range (Job)', 'job date from'],
  'job end date range': ['end date range (Job)', 'job date to'],
  'copy of step': [undefined, 'copynr'],
  'transformation name': [undefined, 'trans name'],
  'transformation file name': [undefined, 'filename'],
  'User modified': ['User that modified the transformation last', 'modified user'],
  'Date modified': ['Date when the transformation was modified last', 'modified date'],
  'batch ID': ['transformation batch ID', 'trans batch id'],
  'job batch ID': ['parent job batch ID'],
  Hostname: ['Hostname (Network setup)'],
  'Hostname real': ['Hostname (Real)'],
  'Current PID': ['Current process identifier (PID)'],
  'jvm cpu time': ['JVM CPU time (milliseconds)'],
  'committed virtual memory size': ['Committed virtual size (bytes)'],
  'previous result exist status': ['Previous job entry exit status', 'previous result exit status'],
  'previous result entry nr': ['Previous job entry nr'],
  'previous result is stopped': ['Previous job entry stopped'],
};

const days: Record<string, string> = { yesterday: 'prev day', today: 'this day', tomorrow: 'next day' };

function labelOf(code: string): string {
  const [, period, open, bound, us] = (/^(.+?)( open)? (start|end)( us)?$/.exec(code) ?? []) as (string | undefined)[];
  if (!period) return code.replace('previous result', 'previous job entry').replace(/size$/, 'size (bytes)');

  const lastDay = open ? 'last working' : 'last';
  const which = bound === 'start' ? 'first' : lastDay;
  const time = bound === 'start' ? '00:00:00' : '23:59:59';
  const day = period in days ? period : `${which} day of ${period.replace('prev', 'last')}`;
  return `${day} ${time}${us ? ' (US)' : ''}`;
}

const constantOf = (code: string): string =>
  code
    .replace(/^(yesterday|today|tomorrow)/, (day) => days[day])
    .replace(/^last/, 'prev')
    .replace(/^command line argument (\d+)/, (_, number: string) => `argument ${number.padStart(2, '0')}`);

/** Maps the other names that metadata injection accepts for each type, in lower case, to its code. */
export function codesByName(codes: string[]): Record<string, string> {
  const pairs = codes.flatMap((code) => {
    const [label = labelOf(code), constant = constantOf(code)] = irregular[code] ?? [];
    const names = [label, `TYPE_SYSTEM_INFO_${constant.replaceAll(' ', '_')}`];
    return names.map((name) => [name.toLowerCase(), code] as const);
  });
  return Object.fromEntries(pairs);
}
