/**
 * Thousands of flights are stored as columns, each number as its difference from the one before.
 * That takes a fifth of the room, and every step reads and writes the whole record.
 */
import type { Flight, Run } from '../../core/run/run.ts';
import type { Packing } from './store.ts';

/** Up to this many are stored as they are, where a person can read them. */
const PLAIN_FLIGHTS = 200;

/** The compiler holds this to every field of a flight. */
const kinds = {
  task: 'number',
  fence: 'number',
  at: 'number',
  resends: 'number',
  failures: 'number',
  losses: 'number',
  missingSince: 'number',
  continues: 'flag',
  since: 'number',
  failingSince: 'number',
  share: 'number',
  drawsUnits: 'number',
  drawsAgain: 'flag',
} as const satisfies {
  [Field in keyof Flight]-?: Flight[Field] extends boolean | undefined ? 'flag' : 'number';
};

type Field = keyof typeof kinds;
/** Null stands for a flight without that field. A column of nothing else is left out. */
type Columns = Partial<Record<Field, (number | null)[]>>;
type StoredRun = Omit<Run, 'flights'> & { flights?: Flight[] | Columns };

const fields = Object.keys(kinds) as Field[];

function columnsOf(flights: readonly Flight[]): Columns {
  const columns: Columns = {};
  for (const field of fields) {
    if (flights.every((flight) => flight[field] === undefined)) continue;
    let last = 0;
    columns[field] = flights.map((flight) => {
      if (flight[field] === undefined) return null;
      const difference = Number(flight[field]) - last;
      last += difference;
      return difference;
    });
  }
  return columns;
}

function flightsOf(columns: Columns): Flight[] {
  const flights = (columns.task ?? []).map((): Partial<Record<Field, number | boolean>> => ({}));
  for (const field of fields) {
    let last = 0;
    columns[field]?.forEach((difference, at) => {
      const flight = flights[at];
      if (difference === null || !flight) return;
      last += difference;
      flight[field] = kinds[field] === 'flag' ? last === 1 : last;
    });
  }
  return flights as Flight[];
}

export const runPacking: Packing<Run> = {
  pack: (run) => (run.flights.length > PLAIN_FLIGHTS ? { ...run, flights: columnsOf(run.flights) } : run),
  unpack(stored) {
    const { flights } = stored as StoredRun;
    return (
      flights && !Array.isArray(flights) ? { ...(stored as StoredRun), flights: flightsOf(flights) } : stored
    ) as Run;
  },
};
