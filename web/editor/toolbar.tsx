import {
  Database,
  Eye,
  GitCompare,
  Keyboard,
  Network,
  Play,
  Plus,
  Redo2,
  Save,
  Search,
  Settings,
  Square,
  StickyNote,
  Undo2,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import type { Command, Commands } from './commands.js';
import { consentOf, select, useEditor, useFile } from './state/store.js';

interface CommandButtonProps extends ComponentProps<'button'> {
  command: Command;
  icon: LucideIcon;
}

/** Without children, it shows only its icon. */
export function CommandButton({ command, icon: Icon, children, ...rest }: CommandButtonProps): ReactNode {
  const { label, keys, isOff, run } = command;
  return (
    <button
      className="quiet"
      aria-label={children ? undefined : label}
      title={keys ? `${label} (${keys[0]})` : label}
      disabled={isOff}
      onClick={() => void run()}
      {...rest}
    >
      <Icon />
      {children}
    </button>
  );
}

export function Toolbar({ commands }: { commands: Commands }): ReactNode {
  const { kind, canUndo, canRedo, isUnsaved } = useFile();
  const { isPreviewing } = useEditor(consentOf);
  const settings = { label: "The file's settings, parameters and connections", run: () => select() };
  return (
    <div className="toolbar" role="toolbar" aria-label="Commands">
      <CommandButton command={commands.add} icon={Plus} className="">
        {kind === 'job' ? 'Add entry' : 'Add step'}
      </CommandButton>
      <CommandButton command={commands.note} icon={StickyNote} />
      <CommandButton command={commands.tidy} icon={Network} />
      <CommandButton command={commands.find} icon={Search} />
      <CommandButton command={settings} icon={Settings} />
      <hr />
      <CommandButton command={commands.undo} icon={Undo2} disabled={!canUndo} />
      <CommandButton command={commands.redo} icon={Redo2} disabled={!canRedo} />
      <hr />
      {kind === 'transformation' && (
        <CommandButton command={commands.preview} icon={Eye} aria-pressed={isPreviewing}>
          Preview
        </CommandButton>
      )}
      {commands.stop.isOff ? (
        <CommandButton command={commands.run} icon={Play}>
          Run
        </CommandButton>
      ) : (
        <CommandButton command={commands.stop} icon={Square} className="stop">
          Stop
        </CommandButton>
      )}
      <CommandButton command={commands.sql} icon={Database}>
        SQL
      </CommandButton>
      <span className="gap" />
      <CommandButton command={commands.commands} icon={Keyboard} />
      <CommandButton command={commands.diff} icon={GitCompare}>
        Changes
      </CommandButton>
      <CommandButton command={commands.save} icon={Save} className={isUnsaved ? 'primary' : ''}>
        {isUnsaved ? 'Save' : 'Saved'}
      </CommandButton>
    </div>
  );
}
