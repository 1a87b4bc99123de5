import type { ReactNode } from 'react';

/** Stands where something has not come yet, or could not be had. */
export function Pending({ error }: { error: Error | null }): ReactNode {
  return error ? <Problem error={error} /> : <p className="empty">Loading…</p>;
}

export function Problem({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="banner bad problem" role="alert">
        {error.message}
      </p>
    )
  );
}
