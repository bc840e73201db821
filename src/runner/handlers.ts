/** The types of workload that a runner supports, and what each wants of it. */
import { DamageError, damageOf } from '../core/base/errors.ts';
import { itemAt } from '../core/base/item-at.ts';
import { withFields } from '../core/base/with-fields.ts';
import { suggest } from '../core/base/words.ts';
import { filledJson } from '../core/conf/defaults.ts';
import { childrenNamed, reach, skippableBy, taskAt, type Graph } from '../core/graph/graph.ts';
import { idIn } from '../core/graph/renames.ts';
import type { Settings } from '../core/graph/settings.ts';
import type { ReleasedDag } from '../core/releases/release.ts';
import { staleAfter } from '../core/schedule/retention.ts';
import type { RunnerContext } from '../engine/context/engine.ts';
import type { BlobReader } from '../engine/ports/blobs.ts';
import { taskRefOf } from '../engine/records/actions.ts';
import { dagRecords } from '../engine/records/dags.ts';
import { loadJson } from '../engine/records/payloads.ts';
import { loadRelease } from '../engine/records/releases.ts';
import { runRecords } from '../engine/records/runs.ts';
import { loadGraph } from '../engine/records/specs.ts';
import {
  actionTypes,
  actionWorkload,
  type ActionType,
  type ActionWork,
} from '../engine/store/action-workload.ts';
import { hashOf } from '../engine/store/format.ts';
import { NO_DAG } from '../engine/store/keys.ts';
import { actionNudge, runNudge } from '../engine/store/nudges.ts';
import { taskWorkload, type TaskWork } from '../engine/store/task-workload.ts';
import type { Assignment, Runner } from './runner.ts';
import type { TryResult } from './sandbox.ts';
import { readSetting, type TaskSetting } from './task-setting.ts';
import { handlerFor, type Handler } from './workload-handler.ts';

export const workloadTypes = [taskWorkload.name, ...Object.keys(actionTypes)];

export function handlersOf(engine: RunnerContext, runner: Runner): Handler[] {
  return [
    handlerFor(taskWorkload, async (work, freeSlot) => {
      if (!isStale(engine, work) || (await isStillOut(engine, work)))
        await runner.run(await taskAssignment(engine, work), freeSlot);
    }),
    ...(Object.keys(actionTypes) as ActionType[]).map((type) =>
      handlerFor(actionWorkload(type), async (work, freeSlot) => {
        // An old message is dropped. If its action is unfinished, a newer message has been sent since.
        if (!isStale(engine, work)) await runner.run(await actionAssignment(engine, work), freeSlot);
      }),
    ),
  ];
}

/** The task's record, whose fence would refuse this old message, may have expired. */
function isStale({ clock, settings }: RunnerContext, { queuedAt }: { queuedAt: number }): boolean {
  return clock.now() - queuedAt > staleAfter(settings);
}

/** A run's numbers never repeat, even if it expires and is made again. */
async function isStillOut({ table }: RunnerContext, work: TaskWork): Promise<boolean> {
  const run = (await runRecords.read(table, work))?.value;
  return run?.active.some(({ fence }) => fence === work.fence) ?? false;
}

/** Work that is pinned to no release takes the DAG's current one. */
async function currentRelease({ table }: RunnerContext, dag: string): Promise<string | undefined> {
  return dag === NO_DAG ? undefined : (await dagRecords.read(table, dag))?.value.release;
}

/** A run may have moved to a graph that renames a task, while the task keeps its older release. */
async function idInRelease(
  blobs: BlobReader,
  dags: ReleasedDag[],
  graph: Graph,
  id: string,
): Promise<string> {
  const { spec } = dags.find((one) => one.id === graph.spec.id) ?? {};
  return spec ? idIn(await loadGraph(blobs, spec), id, graph) : id;
}

async function taskAssignment(engine: RunnerContext, work: TaskWork): Promise<Assignment> {
  const { blobs, settings } = engine;
  const release = work.release ?? (await currentRelease(engine, work.dag));
  const { dag, run, generation, task, fence, interval, date, continues, queuedAt, afterLoss } = work;
  const { id: request, origin, conf } = work.request;
  // A runner that has just started has neither the release's manifest nor the graph, so it asks for both at once.
  const manifest = release === undefined ? undefined : loadRelease(blobs, release).catch(() => undefined);
  const given = await loadJson(blobs, conf).catch(damageOf);
  const updates = work.updates && (await loadJson(blobs, work.updates).catch(damageOf));
  const setting = await readSetting(blobs, work).catch(damageOf);
  const dags = (await manifest)?.dags;
  const basics = {
    ref: { dag, run, generation, storedIds: work.storedIds, task },
    claimRequest: { fence, request, origin, conf, release, queuedAt, continues },
    request: { code: dag, release, dag, task, run, interval, date, shadow: false, conf: '{}' },
    timeout: 0,
    afterLoss,
    isFirst: work.isFirst,
    report: runNudge(work, [task]),
  };
  if (setting instanceof DamageError) return { ...basics, damage: setting.message };
  if (updates instanceof DamageError) return { ...basics, damage: updates.message };
  if (given instanceof DamageError)
    return { ...basics, damage: `${given.message} It is the run's conf: start the run again with --conf.` };
  const { graph, task: index, item } = setting;
  const {
    id,
    kind,
    drawsOn = '',
    timeout,
    waiting,
    shadow = false,
    renamedFrom,
    skips,
  } = taskAt(graph, index);
  // The request's id and time set it apart from the same task in another deployment.
  const job = kind === 'job' ? hashOf(JSON.stringify([dag, run, task, fence, work.request])) : undefined;
  const reviews = {
    branch: (result: TryResult) => withChoice(result, setting),
    job: (result: TryResult, cutShort: boolean) =>
      overdrawn(result, drawsOn, settings) ?? asJobCall(result, cutShort),
  };
  return withFields(basics, {
    claimRequest: withFields(basics.claimRequest, { job }),
    request: withFields(basics.request, {
      task: renamedFrom && dags ? await idInRelease(blobs, dags, graph, id).catch(() => id) : id,
      run: setting.run.run,
      item,
      updates,
      failures: work.failures,
      shadow,
      jobTimeout: kind === 'job' ? waiting?.timeout : undefined,
      // The conf of a run that was cleared may be older than some of the schema's fields.
      conf: filledJson(graph.spec.conf, given),
    }),
    timeout,
    logsWaits: kind === 'sensor',
    task: setting,
    review:
      kind === 'branch' || kind === 'job'
        ? reviews[kind]
        : skips && ((result: TryResult) => withSkips(result, setting)),
  });
}

/** More than a pool ever has would be waited for without end. */
function overdrawn(result: TryResult, pool: string, { pools }: Settings): TryResult | undefined {
  const [units, size] = [
    (result.kind === 'later' && result.draws?.units) || 0,
    pools[pool]?.size ?? Infinity,
  ];
  return units > size
    ? {
        kind: 'failed',
        reason: `It takes ${units} of "${pool}", which has only ${size}, so it could never run.`,
      }
    : undefined;
}

/** A call that hangs or crashes says nothing of the job, which may well be running. */
function asJobCall(result: TryResult, cutShort: boolean): TryResult {
  return result.kind === 'failed' && cutShort
    ? { kind: 'later', cause: 'error', reason: `Its last check failed: ${result.reason}` }
    : result;
}

function withChoice(result: TryResult, setting: TaskSetting): TryResult {
  if (result.kind !== 'succeeded') return result;
  const { graph, task: branch } = setting;
  const ids = [JSON.parse(result.output ?? '[]') as unknown].flat().map(String);
  const stray = ids.find((id) => childrenNamed(graph, branch, id).length === 0);
  if (stray === undefined) {
    const named = ids.flatMap((id) => childrenNamed(graph, branch, id));
    // A child that comes after a chosen one is followed too. A slice could not see a way there that leaves its group.
    const below = taskAt(graph, branch).map === undefined ? undefined : reach(graph, named, 'downstream');
    const chosen = below ? itemAt(graph.children, branch).filter((child) => below.has(child)) : named;
    return { ...result, chosen: chosen.flatMap((child) => setting.dispatchedAs(child) ?? []) };
  }
  const children = itemAt(graph.children, branch).map((child) => taskAt(graph, child).id);
  return {
    kind: 'failed',
    reason: `The branch chose "${stray}", which is not one of its direct children. ${suggest(stray, children)}`,
  };
}

function withSkips(result: TryResult, setting: TaskSetting): TryResult {
  if (result.kind !== 'succeeded' || !result.skips?.length) return result;
  const { graph, task } = setting;
  const skipped = new Set(result.skips);
  const followed = skippableBy(graph, task).filter((other) => !skipped.delete(taskAt(graph, other).id));
  const [stray] = skipped;
  if (stray !== undefined)
    return { kind: 'failed', reason: `It cannot skip "${stray}", which does not come after it.` };
  return { ...result, chosen: followed.flatMap((other) => setting.dispatchedAs(other) ?? []) };
}

async function actionAssignment(engine: RunnerContext, work: ActionWork): Promise<Assignment> {
  const { dag, id, type, call, fence, continues, about } = work;
  const own = about && (await taskAssignment(engine, about));
  const code = call.kind === 'callback' && call.level === 'config' ? NO_DAG : dag;
  const release = own ? own.request.release : await currentRelease(engine, dag);
  const request = own?.request ?? {
    code,
    release,
    dag,
    task: '',
    run: '',
    date: '',
    shadow: false,
    conf: '{}',
  };
  return {
    ref: taskRefOf(work),
    claimRequest: { fence, request: id, origin: 'schedule', release, continues },
    request: { ...request, call, ...(about && call.kind === 'cancel' && { try: about.try, job: call.job }) },
    state: about?.state,
    timeout: actionTypes[type].timeout,
    task: own?.task,
    damage: own?.damage,
    label:
      call.kind === 'callback'
        ? `${call.event.type} callback`
        : call.kind === 'cancel'
          ? `cancel of ${request.task}`
          : `test of ${call.name}`,
    report: actionNudge(work),
  };
}
