/** Reasons for a wait that lie outside the run's own record: in pools, signals, other DAGs and actions. */
import { poolsOf, taskAt, type Graph } from '../../core/graph/graph.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import type { TaskRecord } from '../../core/task/task-record.ts';
import type { Reader } from '../context/engine.ts';
import { actionRecords, cancelActionOf } from '../records/actions.ts';
import { unmetReadOf } from './look-at-reads.ts';
import { lookAtWait } from './look-at-wait.ts';
import { lookupOf } from './lookup.ts';
import { describePool, viewPool } from './pool-view.ts';
import { linkToOtherDag } from './wait-chain.ts';
import { explainWorkers } from './workers-view.ts';

export async function explainWaiting(
  reader: Reader,
  run: Run,
  graph: Graph,
  task: number,
  record: TaskRecord,
): Promise<string | undefined> {
  const phase = phaseAt(run, task);
  const activeTask = run.active.find((one) => one.task === task);
  if (phase === 'watching' && activeTask) {
    const missing = await linkToOtherDag(reader, run, graph, task);
    if (missing) return missing.reason;
    const status = await lookAtWait(reader, run, graph, activeTask);
    return status.over ? 'Its wait is over, and the scheduler has yet to take that in.' : status.reason;
  }
  if (phase === 'dispatched' && taskAt(graph, task).onWorkers) return explainWorkers(reader);
  if (phase !== 'ready' && phase !== 'checkDue' && phase !== 'awaitingRateLimit') return undefined;
  const unmet = await unmetReadOf(lookupOf(reader), run, graph, task);
  if (unmet) return (await linkToOtherDag(reader, run, graph, task))?.reason ?? unmet.reason;
  if (record.job !== undefined && run.revocations.some((one) => one.task === task)) {
    const failure = (await actionRecords.read(reader.table, cancelActionOf(run.dag, record.job)))?.value
      .progress.reason;
    return `It waits for the remote job of its earlier try to be cancelled. ${failure ? `That has failed so far: ${failure}` : ''}`;
  }
  const pool = run.inLineFor?.find((name) => poolsOf(taskAt(graph, task)).includes(name));
  return pool === undefined ? undefined : describePool(await viewPool(reader, pool));
}
