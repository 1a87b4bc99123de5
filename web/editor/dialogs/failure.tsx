import type { ReactNode } from 'react';

export function Failure({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="banner bad" role="alert">
        {error.message}
      </p>
    )
  );
}
