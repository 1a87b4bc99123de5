import { ArrowRightLeft, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { StateIcon } from '../common/state.js';
import type { Branch } from './call-tree.js';

interface FileTreeProps {
  tree: Branch[];
  shown: Branch;
  onFile: (file: string) => void;
}

export function FileTree({ tree, shown, onFile }: FileTreeProps): ReactNode {
  return (
    <nav className="file-tree" aria-label="Files of the run">
      {tree.map(({ file: { file, name, isJob, parts }, above, hasFailed }) => (
        <button
          key={file}
          className="quiet"
          title={file}
          aria-current={file === shown.file.file}
          style={{ paddingLeft: 8 + 14 * above.length }}
          onClick={() => onFile(file)}
        >
          {isJob ? <Workflow /> : <ArrowRightLeft />}
          <span>{name}</span>
          {hasFailed && <StateIcon state="failed" />}
          {!hasFailed && parts.some(({ state }) => state === 'running') && <StateIcon state="running" />}
        </button>
      ))}
    </nav>
  );
}
