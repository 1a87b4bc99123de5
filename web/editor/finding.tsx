import { CircleX, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { FindingView } from './protocol.js';

export const SEVERITY_ICONS = { error: CircleX, warning: TriangleAlert, note: Info };

export const worstOf = (findings: readonly FindingView[]): 'error' | 'warning' | undefined =>
  (['error', 'warning'] as const).find((severity) => findings.some((each) => each.severity === severity));

export function Finding({
  finding: { severity, message },
  children,
}: {
  finding: FindingView;
  children?: ReactNode;
}): ReactNode {
  const Icon = SEVERITY_ICONS[severity];
  return (
    <p className={`finding ${severity}`}>
      <Icon role="img" aria-label={severity} />
      <span>
        {children}
        {message}
      </span>
    </p>
  );
}
