import { ChevronLeft, ChevronsRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParameter } from '../shell/address.ts';

/** The page of a list that runs back in time. It is kept in the address. */
export function useCursor(): string | undefined {
  return useParameter('until')[0] || undefined;
}

export function Pager({ next }: { next: string | undefined }): ReactNode {
  const [cursor, setCursor] = useParameter('until');
  if (!cursor && !next) return null;
  return (
    <div className="row">
      <button className="button" disabled={!next} onClick={() => setCursor(next ?? '')}>
        <ChevronLeft size={14} /> Older
      </button>
      <button className="button" disabled={!cursor} onClick={() => setCursor('')}>
        Latest <ChevronsRight size={14} />
      </button>
    </div>
  );
}
