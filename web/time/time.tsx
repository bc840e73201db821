import type { ReactNode } from 'react';
import type { RunHead } from '../api/types.ts';
import { signalOf, useSignal } from '../ui/signal.ts';
import { formatRelative, formatSpan, formatTime, type TimeStyle } from './format.ts';
import { useZone } from './zone.ts';

const clock = signalOf(Date.now());
setInterval(() => clock.set(Date.now()), 1_000);

export function useNow(): number {
  return useSignal(clock);
}

export function Time({ at, zone, as = 'zoned' }: { at: string; zone?: string; as?: TimeStyle }): ReactNode {
  const shown = useZone(zone);
  return (
    <time dateTime={at} title={formatTime(at, shown, 'full')}>
      {formatTime(at, shown, as)}
    </time>
  );
}

export function Relative({ at }: { at: string }): ReactNode {
  return formatRelative(at, useNow());
}

/** With no end, it counts on. */
export function Elapsed({ from, to }: { from: string; to: string | null }): ReactNode {
  const now = useNow();
  return formatSpan(Math.max((to ? Date.parse(to) : now) - Date.parse(from), 0));
}

export function Interval({
  of: { interval, timezone },
}: {
  of: Pick<RunHead, 'interval' | 'timezone'>;
}): ReactNode {
  return (
    interval && (
      <>
        <Time at={interval.start} zone={timezone} as="minute" /> → <Time at={interval.end} zone={timezone} />
      </>
    )
  );
}
