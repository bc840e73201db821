/** Every step reads and writes a run's whole record. So thousands of active tasks are stored as columns, which take a fifth of the room. */
import type { ActiveTask, Run } from '../../core/run/run.ts';

/** Up to this many are stored as they are, where a person can read them. */
const PLAIN_TASKS = 200;

/** The compiler holds this to every field of an active task. */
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
  pass: 'number',
} as const satisfies {
  [Field in keyof ActiveTask]-?: ActiveTask[Field] extends boolean | undefined ? 'flag' : 'number';
};

type Field = keyof typeof kinds;
/** Each number is its difference from the one before. Null stands for a task without that field. */
type Columns = Partial<Record<Field, (number | null)[]>>;

export type StoredRun = Omit<Run, 'active'> & { active: ActiveTask[] | Columns };

const fields = Object.keys(kinds) as Field[];

function columnsOf(active: readonly ActiveTask[]): Columns {
  const columns: Columns = {};
  for (const field of fields) {
    if (active.every((activeTask) => activeTask[field] === undefined)) continue;
    let last = 0;
    columns[field] = active.map((activeTask) => {
      if (activeTask[field] === undefined) return null;
      const difference = Number(activeTask[field]) - last;
      last += difference;
      return difference;
    });
  }
  return columns;
}

function tasksOf(columns: Columns): ActiveTask[] {
  const active = (columns.task ?? []).map((): Partial<Record<Field, number | boolean>> => ({}));
  for (const field of fields) {
    let last = 0;
    columns[field]?.forEach((difference, at) => {
      const activeTask = active[at];
      if (difference === null || !activeTask) return;
      last += difference;
      activeTask[field] = kinds[field] === 'flag' ? last === 1 : last;
    });
  }
  return active as ActiveTask[];
}

export function packRun(run: Run): StoredRun {
  return run.active.length > PLAIN_TASKS ? { ...run, active: columnsOf(run.active) } : run;
}

export function unpackRun(run: StoredRun): Run {
  return Array.isArray(run.active) ? (run as Run) : { ...run, active: tasksOf(run.active) };
}
