import type { ReactNode } from 'react';
import type { Dag } from '../api/types.ts';
import { Badge } from '../ui/badge.tsx';
import { countOf } from '../ui/words.ts';

export function StaleBadge({ stale: { runs, more } }: { stale: NonNullable<Dag['stale']> }): ReactNode {
  return (
    <Badge state="stale">
      {more && 'At least '}
      {countOf(runs, 'stale run')}
    </Badge>
  );
}
