export type BatchAbilities = Record<string, never>;
