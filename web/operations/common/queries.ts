import {
  queryOptions,
  useMutation,
  useQueryClient,
  type UseMutationResult,
  type UseQueryOptions,
} from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { Overview, Session } from '../../../src/service/server/protocol.js';
import { get, post, UnreachableError } from '../../shared/request.js';

export const POLL_MILLIS = 2000;
/** A server that has hung, or a network that drops its packets, gives no error of its own. */
const PATIENCE_MILLIS = 10_000;

export type Query = Record<string, string | number | undefined>;

/** The options for reading a path of the API. Empty values are left out. */
export function apiQuery<Reply>(path: string, query: Query = {}): UseQueryOptions<Reply> {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const texts = Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
  return queryOptions<Reply>({
    queryKey: [path, texts],
    async queryFn({ signal }) {
      const timeout = AbortSignal.timeout(PATIENCE_MILLIS);
      return get<Reply>(`/api/${path}`, texts, AbortSignal.any([signal, timeout])).catch((error: unknown) => {
        throw timeout.aborted ? new UnreachableError() : error;
      });
    },
  });
}

/** These go on in a hidden tab, whose title shows the state. */
export const polled = { refetchInterval: POLL_MILLIS, refetchIntervalInBackground: true };

export const sessionQuery = { ...apiQuery<Session>('session'), ...polled };

export const overviewQuery = (query: Query = {}): UseQueryOptions<Overview> => ({
  ...apiQuery<Overview>('overview', query),
  ...polled,
});

/** A request that changes something. Whatever is shown is read again after it. */
export function useAction<Body extends object = object, Reply = unknown>(
  path: string,
): UseMutationResult<Reply, Error, Body> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (body) => post<Reply>(path, body),
    onSuccess: () => void queries.invalidateQueries(),
  });
}

type PageSession = Session & { isOffline: boolean };

export const SessionContext = createContext<PageSession | undefined>(undefined);

export const useSession = (): PageSession => use(SessionContext) as PageSession;
