import { ChevronLeft, ChevronRight, ChevronsRight } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { Grid } from '../api/types.ts';
import { useRun } from '../dag/use-runs.ts';
import { type Place, setParameters } from '../shell/address.ts';

/** Turns the pages of runs, by itself too when a link selects a run that is on another. */
export function GridPager({ grid, place }: { grid: Grid; place: Place }): ReactNode {
  const { next, previous } = grid;
  const { run } = useRun(place.dag, place.run ?? undefined);
  const found = useRef<string>(undefined);
  useEffect(() => {
    if (found.current === run?.run || (place.run && !run)) return;
    found.current = run?.run;
    if (run && !grid.items.some((one) => one.run === run.run)) setParameters({ until: run.position });
  }, [grid, place.run, run]);

  const turn = (cursor: string | undefined) => () => setParameters({ until: cursor ?? '' });
  if (!next && !previous) return null;
  return (
    <div className="row">
      <button className="button" disabled={!next} onClick={turn(next)}>
        <ChevronLeft size={14} /> Older
      </button>
      <button className="button" disabled={!previous} onClick={turn(previous)}>
        Newer <ChevronRight size={14} />
      </button>
      <button className="button" disabled={!previous} onClick={turn(undefined)}>
        Latest <ChevronsRight size={14} />
      </button>
    </div>
  );
}
