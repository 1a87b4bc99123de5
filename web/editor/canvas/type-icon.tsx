import {
  Archive,
  ArrowDownAZ,
  Ban,
  Braces,
  Calculator,
  CircleCheck,
  CircleDot,
  CircleQuestionMark,
  Clock,
  Code,
  Columns3,
  Copy,
  Database,
  Dices,
  Download,
  FileCode,
  FileSpreadsheet,
  FileText,
  Folder,
  Funnel,
  Globe,
  Hash,
  Lock,
  Mail,
  Merge,
  Play,
  Puzzle,
  Radio,
  Replace,
  Rows3,
  ScrollText,
  Search,
  ShieldCheck,
  Shuffle,
  Sigma,
  Split,
  Table2,
  Terminal,
  Trash,
  Type,
  Upload,
  Variable,
  Workflow,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import type { TypeView } from '../protocol.js';

/** An icon goes by the words of a type's name, so that a plugin gets a fitting one too. The first that fits is used. */
const ICONS_BY_WORD: [RegExp, LucideIcon][] = [
  [/^start$/, Play],
  [/^success$/, CircleCheck],
  [/abort/, Ban],
  [/dummy/, CircleDot],
  [/filter/, Funnel],
  [/switch|split/, Split],
  [/sort rows/, ArrowDownAZ],
  [/group|statistic|analytic/, Sigma],
  [/calculat|formula/, Calculator],
  [/lookup/, Search],
  [/join|merge|append/, Merge],
  [/shell|process\b|ssh/, Terminal],
  [/sql|table|insert|update|^delete$|bulk|synchroni|\bdb\b|mongo/, Database],
  [/script|java/, Code],
  [/excel|csv/, FileSpreadsheet],
  [/json|yaml/, Braces],
  [/xml|xs[ld]/, FileCode],
  [/mail/, Mail],
  [/http|rest\b|web|ftp|rss/, Globe],
  [/zip/, Archive],
  [/crypt|pgp|secret/, Lock],
  [/transformation|\bjob\b|mapping/, Workflow],
  [/variable/, Variable],
  [/\blog\b/, ScrollText],
  [/wait|delay|block/, Clock],
  [/delete/, Trash],
  [/folder/, Folder],
  [/file/, FileText],
  [/select|field splitter|concat/, Columns3],
  [/replace|mapper|null/, Replace],
  [/string|regex/, Type],
  [/sequence|checksum|number/, Hash],
  [/random|sampl/, Dices],
  [/grid|constant|generate/, Table2],
  [/clone|copy|unique/, Copy],
  [/row/, Rows3],
];

/** The icon for any other type of a category, and the hue of them all. */
const CATEGORIES: [RegExp, LucideIcon, hue: number][] = [
  [/^Input/, Download, 150],
  [/^Output|Bulk|warehouse/, Upload, 55],
  [/Transform|Statistics|General/, Shuffle, 255],
  [/Flow|Conditions|Validation/, ShieldCheck, 305],
  [/Lookup|Joins/, Search, 200],
  [/Scripting|Mapping|Job/, Code, 350],
  [/Streaming|Big Data|File|Mail/, Radio, 100],
  [/Plugins/, Puzzle, 280],
  [/./, Wrench, 230],
];

export function TypeIcon({ type: { name, category } }: { type: TypeView }): ReactNode {
  const [, ofCategory, hue] = CATEGORIES.find(([pattern]) => pattern.test(category)) ?? [];
  const [, ofName] = ICONS_BY_WORD.find(([pattern]) => pattern.test(name.toLowerCase())) ?? [];
  const Icon = ofCategory ? (ofName ?? ofCategory) : CircleQuestionMark;
  return (
    <span className={`type-icon ${category ? '' : 'unknown'}`} style={{ '--hue': hue } as CSSProperties}>
      <Icon />
    </span>
  );
}
