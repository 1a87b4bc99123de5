import { createContext, use } from 'react';
import type { Analysis } from '../protocol.js';

export const NO_ANALYSIS: Analysis = { findings: [], fields: {}, children: {}, variables: [] };

export const AnalysisContext = createContext(NO_ANALYSIS);

export const useAnalysis = (): Analysis => use(AnalysisContext);
