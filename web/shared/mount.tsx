import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import './base.css';

// The server may be on this machine, so the browser's being offline says nothing about it.
const networkMode = 'always';
const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode }, mutations: { networkMode } },
});

export function mount(app: ReactNode): void {
  const root = createRoot(document.getElementById('app') as HTMLElement);
  root.render(<QueryClientProvider client={queries}>{app}</QueryClientProvider>);
}
