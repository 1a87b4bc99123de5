// What the server works out about the file. Each answer is asked for again when the file's meaning changes.
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { get } from '../../shared/request.js';
import type { Analysis, FolderView, Offer, Option, PartId, Preview, RunView, TypeView } from '../protocol.js';
import { ask, consentOf, useEditor, useFile } from './store.js';

const PROGRESS_MILLIS = 250;

/** The file's meaning, once it has stayed the same for a moment. */
function useSettledMeaning(millis: number): number {
  const { meaning } = useFile();
  const [settled, setSettled] = useState(meaning);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(meaning), millis);
    return () => clearTimeout(timer);
  }, [meaning, millis]);
  return settled;
}

/** Goes on showing the last answer to the same question until the new one is there. */
function useAnswer<Reply>(route: string, request: object, meaning: number, enabled = true): UseQueryResult<Reply> {
  const { path } = useFile();
  const { parameters, mayConnect } = useEditor(consentOf);
  const question = JSON.stringify([route, path, request]);
  return useQuery<Reply>({
    queryKey: [question, meaning, parameters, mayConnect],
    queryFn: ({ signal }) => ask(route, request, signal),
    placeholderData: (last, query) => (query?.queryKey[0] === question ? last : undefined),
    enabled,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
}

export const useAnalysisQuery = (): UseQueryResult<Analysis> => useAnswer('analysis', {}, useSettledMeaning(120));

export const usePreview = (part: PartId, limit: number): UseQueryResult<Preview> =>
  useAnswer('preview', { part, limit }, useSettledMeaning(40));

export const useXml = (part: PartId): UseQueryResult<string> => useAnswer('xml', { part }, useFile().version);

export function useOptions(part: PartId, offer: Offer | undefined): UseQueryResult<Option[]> {
  // Typing into the setting changes the file, but not what could go into that setting.
  const [meaning] = useState(useFile().meaning);
  return useAnswer('options', { part, offer }, meaning, offer !== undefined);
}

export const useFolder = (): UseQueryResult<FolderView> =>
  useQuery({ queryKey: ['folder'], queryFn: () => get<FolderView>('/api/folder') });

export function usePalette(enabled = true): UseQueryResult<TypeView[]> {
  const { kind } = useFile();
  return useQuery({
    queryKey: ['palette', kind],
    queryFn: () => ask<TypeView[]>('palette'),
    staleTime: Infinity,
    gcTime: Infinity,
    enabled,
  });
}

export function useRun(): UseQueryResult<RunView | null> {
  const { path } = useFile();
  return useQuery({
    queryKey: ['progress', path],
    queryFn: () => ask<RunView | null>('progress'),
    refetchInterval: ({ state }) => state.data?.state === 'running' && PROGRESS_MILLIS,
  });
}
