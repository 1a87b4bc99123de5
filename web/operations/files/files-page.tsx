import { useQuery } from '@tanstack/react-query';
import { ArrowRightLeft, Play, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { kindOfFile } from '../../../src/document/file-names.js';
import { useParameters, useTitle } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { apiQuery, useSession } from '../common/queries.js';
import { SearchBox } from '../common/search-box.js';
import { count, plural } from '../common/words.js';
import { useDialogs } from '../dialogs/dialog-context.js';
import './files.css';

const SHOWN_FILES = 300;

/** The jobs and transformations under the root folder. */
export function FilesPage(): ReactNode {
  useTitle('Files');
  const [{ filter = '' }, change] = useParameters();
  const { root } = useSession();
  const { data: all, error } = useQuery(apiQuery<string[]>('files'));
  const files = all?.filter((file) => file.toLowerCase().includes(filter.toLowerCase())) ?? [];
  return (
    <section className="card">
      <header>
        <h1>Files</h1>
        <SearchBox label="Filter files" value={filter} onSearch={(text) => change({ filter: text })} />
        <span className="muted push root">
          {plural(files.length, 'file')} under {root}
        </span>
      </header>
      {!all && <Pending error={error} />}
      <ul className="files">
        {files.slice(0, SHOWN_FILES).map((file) => (
          <File key={file} file={file} />
        ))}
      </ul>
      {files.length > SHOWN_FILES && <footer>A filter finds the other {count(files.length - SHOWN_FILES)}.</footer>}
    </section>
  );
}

function File({ file }: { file: string }): ReactNode {
  const { isViewer } = useSession();
  const dialogs = useDialogs();
  const nameAt = file.lastIndexOf('/') + 1;
  const name = file.slice(nameAt);
  return (
    <li>
      {kindOfFile(file) === 'job' ? <Workflow /> : <ArrowRightLeft />}
      <span>
        <span className="muted">{file.slice(0, nameAt)}</span>
        {name}
      </span>
      <Link href={`/runs?${new URLSearchParams({ words: file })}`} className="push" aria-label={`Runs of ${file}`}>
        Runs
      </Link>
      {!isViewer && (
        <button aria-label={`Start ${file}`} onClick={() => dialogs.start({ file })}>
          <Play />
          Start
        </button>
      )}
    </li>
  );
}
