// What a step or entry may do that cannot be led into a scratch folder or a test database.
import type { Reading } from '../../document/used-settings.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { readLocalFile } from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';
import type { PartReading } from './survey.js';

const QUALIFIED_NAME = /\b(?:Packages\b(?!\.(?:javax?|org)\.)|(?:javax?|org|com|net|sun|edu)\s*[.[][\w.*]*)/g;
const HARMLESS_CLASS = new RegExp(
  [
    String.raw`java\.(math|text|time|security|nio\.charset|util\.regex)\.`,
    String.raw`java\.lang\.(String|Math|Integer|Long|Double|Float|Boolean|Character|Object|System\.(out|err|current|getProp))`,
    String.raw`java\.util\.(\*|Date|\w*(Calendar|List|Map|Set|Iterator)|Arrays|Collections|Locale|TimeZone|UUID|Random|Base64|StringTokenizer)`,
    String.raw`java\.(sql\.(Timestamp|Date)|net\.URL(En|De)coder)`,
    String.raw`org\.(json|apache\.commons\.(lang3?|codec))\.`,
    String.raw`org\.pentaho\.di\.core\.(row|exception|RowMetaAndData|Const)\b`,
  ]
    .map((pattern) => `^${pattern}`)
    .join('|'),
);
/** What writes, what runs other code, and what leads to Kettle's own objects. None of it needs the name of a package. */
const REACHING_WORD = new RegExp(
  String.raw`\b(${[
    'appendToFile|touch|createFolder|deleteFile|copyFile|moveFile|fireToDB|sendMail|execProcess|resolveIP',
    'eval|Function|LoadScriptFile|LoadScriptFromTab|getClass|forName|ClassLoader|JavaAdapter',
    'Runtime|ProcessBuilder|Formatter|findDatabase|getDatabases?|findSlaveServer|getFile',
  ].join('|')})\b`,
);
const COMMENT_OR_TEXT = /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<![\\:])\/\/.*|\/\*[^]*?\*\//g;

/** The first name through which a script or a Java class could change something. */
function reachingNameIn(source: string): string | undefined {
  const code = source.replace(COMMENT_OR_TEXT, (_, text?: string) => text ?? ' ');
  return REACHING_WORD.exec(code)?.[0] ?? code.match(QUALIFIED_NAME)?.find((name) => !HARMLESS_CLASS.test(name));
}

function hazardOfSetting({ setting, value }: Reading, files: FileSystem): string | undefined {
  if (typeof value !== 'string' || !value) return undefined;
  if (setting.language === 'java' || setting.language === 'javascript') {
    const name = reachingNameIn(value);
    return name && `Its code uses ${name}, so it may write anywhere.`;
  }
  if (setting.tag === 'xslfilename') {
    const stylesheet = attempt(() => readLocalFile(files.localPath(value)).toString());
    if (stylesheet === undefined) return 'Its stylesheet cannot be read before the run.';
    const [word] = /result-document|xsl:(import|include)|["'](java:|xalan:|[^"']*xalan\/)/.exec(stylesheet) ?? [];
    return word && `Its stylesheet has ${word}, so it may write anywhere.`;
  }
  const namesServer = /^(slave_server_name|run_configuration)$/.test(setting.tag) && !/^pentaho local$/i.test(value);
  return namesServer ? `Kettle may run it on the server "${value}".` : undefined;
}

/** A sentence for each hazard of a step or entry, other than its paths and connections. */
export function hazardsOf({ used, effects }: PartReading, files: FileSystem): string[] {
  const hazards = used.flatMap((reading) => hazardOfSetting(reading, files) ?? []);
  const has = (tag: string): boolean => used.some(({ setting, value }) => setting.tag === tag && value);
  if (has('cluster')) hazards.push('Kettle would run it on a cluster.');
  const namesStylesheets = used.some(({ setting }) => setting.tag === 'xslfilename');
  if (namesStylesheets && effects.some((effect) => effect.kind === 'file' && !effect.name))
    hazards.push('Only the run knows its stylesheet.');
  if (hazards.length) return hazards;
  return effects.flatMap((effect) => {
    if (effect.kind === 'program') return `It runs ${effect.name ? `the program ${effect.name}` : 'a program'}.`;
    return effect.kind === 'url' ? `It reaches ${effect.name ?? 'another server'}.` : [];
  });
}
