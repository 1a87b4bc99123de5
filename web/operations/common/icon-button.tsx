import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** It stays focusable, so that the keyboard does not lose its place at the end of a list. */
  isDisabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, isDisabled, onClick }: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="quiet icon"
      aria-label={label}
      title={label}
      aria-disabled={isDisabled}
      onClick={isDisabled ? undefined : onClick}
    >
      <Icon />
    </button>
  );
}
