/** Replies about releases. */
import { z } from 'zod';
import { text, time } from './parts.ts';

export const ReleaseView = z.object({
  release: text,
  project: text,
  current: z.boolean(),
  at: time,
  who: text,
  commit: text.nullable().describe('The git commit. It ends in `-dirty` if the files differed from it.'),
});
export type ReleaseView = z.infer<typeof ReleaseView>;
