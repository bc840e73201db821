/** An event is recorded once, and each recipient gets an action of its own. Raising it again does no harm. */
import { isAlert, type MillraceEvent } from '../../core/graph/events.ts';
import { indexNamed, type Graph } from '../../core/graph/graph.ts';
import { DEFAULT_PROJECT } from '../../core/releases/release.ts';
import { isoOf } from '../../core/time/zone.ts';
import type { Engine } from '../context/engine.ts';
import { create } from '../context/write.ts';
import { dagRecords } from '../records/dags.ts';
import {
  deliveryOf,
  eventRecords,
  subjectIdOf,
  type EventRecord,
  type Recipient,
} from '../records/events.ts';
import { hashOf } from '../store/format.ts';
import { startAction } from './start-action.ts';

export interface Occurrence extends Partial<
  Omit<MillraceEvent, 'id' | 'at' | 'url' | 'runbook' | 'owner' | 'datasets'>
> {
  type: MillraceEvent['type'];
  /** It and `at` must come from a stored decision, so that every repeat makes the same event. */
  key: string;
  at: number;
  /** The console's page for it, such as `/dags/prices`. */
  page: string;
  /** The graph of the DAG that it is about. */
  graph?: Graph;
}

/** The types that the task, and its DAG, have callbacks for. `quiet` leaves out all but the task's own. */
export interface Audience {
  task?: readonly string[];
  dag?: readonly string[];
  quiet?: boolean;
  noAlert?: boolean;
}

export function recipientsOf(
  { settings }: Engine,
  type: MillraceEvent['type'],
  { task, dag, quiet, noAlert }: Audience,
): Recipient[] {
  const wants = {
    task: task?.includes(type),
    dag: !quiet && dag?.includes(type),
    config: !quiet && settings.on.includes(type),
    alert: !quiet && !noAlert && isAlert(type),
  };
  return (Object.keys(wants) as Recipient[]).filter((recipient) => wants[recipient]);
}

export async function raiseEvent(
  engine: Engine,
  occurrence: Occurrence,
  audience: Audience = {},
): Promise<void> {
  const { type, key, at, page, graph, dag = null, run = null, task = null } = occurrence;
  const {
    interval = null,
    origin = null,
    reason = null,
    remediation = null,
    startedAt,
    runName,
  } = occurrence;
  const id =
    subjectIdOf({ type, dag, run, task }) + hashOf(JSON.stringify([type, dag, run, task, key])).slice(0, 16);
  const url = engine.consoleUrl === undefined ? null : engine.consoleUrl + page;
  const runbook = graph && engine.consoleUrl !== undefined ? runbookPath(graph, task) : undefined;
  const owner = graph?.spec.owner;
  const made: EventRecord = {
    event: {
      id,
      type,
      at: isoOf(at),
      dag,
      run,
      ...(runName && { runName }),
      task,
      interval,
      origin,
      reason,
      remediation,
      url,
      ...(runbook && { runbook: `${engine.consoleUrl ?? ''}${runbook}` }),
      ...(owner && { owner }),
      ...(startedAt && { startedAt }),
      ...(graph && datasetsOf(graph, task)),
    },
    recipients: recipientsOf(engine, type, audience),
  };
  if (dag !== null && made.recipients.includes('config') && !(await isHeardInProject(engine, dag, type)))
    made.recipients = made.recipients.filter((one) => one !== 'config');
  // In one millisecond, a task's event comes before its run's.
  const sort = `${made.event.at}#${task === null ? 1 : 0}#${id}`;
  const { event, recipients } = (await create(engine, eventRecords, sort, made)).value;
  for (const level of recipients) {
    const ref = deliveryOf(event, level);
    await startAction(
      engine,
      ref,
      level === 'alert'
        ? { type: 'alert', event }
        : { type: 'callback', call: { kind: 'callback', level, event } },
    );
  }
}

/** A config's callbacks hear only of the DAGs of its own project. */
async function isHeardInProject(
  { table, settings }: Engine,
  dag: string,
  type: MillraceEvent['type'],
): Promise<boolean> {
  if (!settings.onByProject) return true;
  const { project = DEFAULT_PROJECT } = (await dagRecords.read(table, dag))?.value ?? {};
  return settings.onByProject[project]?.includes(type) ?? false;
}

function datasetsOf(graph: Graph, id: string | null): Pick<MillraceEvent, 'datasets'> {
  const { reads = [], writes = [] } = graph.spec.tasks[indexNamed(graph, id ?? '') ?? -1] ?? {};
  if (reads.length + writes.length === 0) return {};
  return { datasets: { reads: [...new Set(reads.map(({ dataset }) => dataset))], writes } };
}

function runbookPath(graph: Graph, id: string | null): string | undefined {
  const { spec } = graph;
  const task = spec.tasks[indexNamed(graph, id ?? '') ?? -1];
  if (task?.doc) return `${consolePath(spec.id, undefined, task.id)}/runbook`;
  return spec.doc && `${consolePath(spec.id)}/runbook`;
}

/** The console's page for a DAG, a run or a task. */
export function consolePath(dag: string, run?: string, task?: string): string {
  const parts = [
    ['dags', dag],
    ['runs', run],
    ['tasks', task],
  ] as const;
  return parts.map(([kind, id]) => (id === undefined ? '' : `/${kind}/${encodeURIComponent(id)}`)).join('');
}
