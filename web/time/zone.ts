import { preference, useSignal } from '../ui/signal.ts';

export const zoneChoice = preference('zone', ['dag', 'utc', 'own']);
export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The zone to show a time in. One that belongs to no DAG takes UTC for the DAG's. */
export function useZone(ofDag = 'UTC'): string {
  return { dag: ofDag, utc: 'UTC', own: OWN_ZONE }[useSignal(zoneChoice)];
}
