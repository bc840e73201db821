/** A command that drives one run gets no nudge from other processes, so it looks for itself at what that run waits for. */
import { listOf } from '../../core/base/words.ts';
import { allTasks, taskAt } from '../../core/graph/graph.ts';
import { publicName } from '../../core/items/names.ts';
import { limitsOf } from '../../core/pools/pool.ts';
import { ownerOf } from '../../core/run/mapping.ts';
import { phaseAt, refOf, runKey, type Run, type RunRef } from '../../core/run/run.ts';
import type { Engine } from '../../engine/context/engine.ts';
import { nudge } from '../../engine/context/send.ts';
import { lookAtReads } from '../../engine/reads/look-at-reads.ts';
import { lookAtWait } from '../../engine/reads/look-at-wait.ts';
import { lookupOf } from '../../engine/reads/lookup.ts';
import { describePool, viewPool } from '../../engine/reads/pool-view.ts';
import { poolRecords } from '../../engine/records/pools.ts';
import { openSlicesOf, runRecords } from '../../engine/records/runs.ts';
import { loadGraph } from '../../engine/records/specs.ts';
import { changeRun } from '../../engine/runs/change-run.ts';
import { stepPool } from '../../engine/steps/step-pool.ts';
import { runNudge } from '../../engine/store/nudges.ts';
import type { Presence } from '../presence.ts';
import type { Looks } from './kept-looks.ts';

/** The other waits are left to the run's own rechecks. */
const WAITS_ATTENDED = 20;

/** Moves the run on where it can, and resolves to a line for each thing that it still waits for. */
export async function attendToWaits(
  engine: Engine,
  presence: Presence,
  looks: Looks,
  ref: RunRef,
): Promise<string[]> {
  const run = (await runRecords.read(engine.table, ref))?.value;
  const lines: string[] = [];
  for (const one of run ? [run, ...(await openSlicesOf(engine.table, run))] : [])
    lines.push(...(await attendTo(engine, presence, looks, one)));
  return lines;
}

async function attendTo(engine: Engine, presence: Presence, looks: Looks, run: Run): Promise<string[]> {
  const ref = refOf(run);
  const graph = await loadGraph(engine.blobs, run.spec);
  const lines: string[] = [];
  const watching = run.active.filter(({ task }) => phaseAt(run, task) === 'watching');
  for (const wait of run.slice ? [] : watching.slice(0, WAITS_ATTENDED)) {
    const { id, awaits } = taskAt(graph, wait.task);
    const status = await looks(
      `${run.id} ${id} ${wait.fence}`,
      () => lookAtWait(engine, run, graph, wait),
      (seen) => [seen.over ? [] : (seen.blockers ?? [])],
    );
    if (status.over) await nudge(engine, runNudge(ref, [id]));
    else if (awaits && 'signal' in awaits)
      lines.push(
        `${id}: ${status.reason} Send it with "millrace signal ${ref.dag} ${awaits.signal} --id ${ref.run}".`,
      );
    else if (
      awaits &&
      'dag' in awaits &&
      !(status.blockers ?? [undefined]).some((one) => presence.isServed(one))
    )
      lines.push(`${id}: ${status.reason} ${nobodyServes([awaits.dag])}`);
    else lines.push(`${id}: ${status.reason}`);
  }
  const ready = graph.readers.filter((task) => phaseAt(run, task) === 'ready').slice(0, WAITS_ATTENDED);
  const unmet = await looks(
    `${run.id} ${ready.join()}`,
    () => lookAtReads(lookupOf(engine), run, graph, ready),
    (seen) => ready.map((task) => seen.get(task)?.blockers ?? []),
  );
  if (unmet.size < ready.length) await nudge(engine, runNudge(ref));
  for (const [task, { reason, blockers }] of unmet) {
    const idle = blockers.some((one) => presence.isServed(one)) ? [] : blockers.map(({ dag }) => dag);
    lines.push(
      `${taskAt(graph, task).id}: ${reason} ${nobodyServes(idle.filter((dag) => dag !== ref.dag))}`.trim(),
    );
  }
  for (const name of run.inLineFor ?? []) {
    await freeAbandoned(engine, presence, name, ref.dag);
    const pool = await viewPool(engine, name);
    const others = pool.holders.filter(({ dag }) => dag !== ref.dag);
    const task = allTasks(graph).find(
      (one) => phaseAt(run, one) === 'ready' && taskAt(graph, one).pools?.[name],
    );
    if (task === undefined || (others.length === 0 && !pool.slowUntil && !pool.per)) continue;
    const idle = pool.per ? [] : others.filter((holder) => !presence.isServed(holder)).map(({ dag }) => dag);
    lines.push(
      `${publicName(run, taskAt(graph, task)).task}: ${describePool(pool)} ${nobodyServes(idle)}`.trim(),
    );
  }
  return lines;
}

function nobodyServes(dags: readonly string[]): string {
  if (dags.length === 0) return '';
  return `Nothing is running ${listOf([...new Set(dags)])}: use "millrace run" or "millrace dev" in another terminal.`;
}

/** A run whose engine has died leaves the pool's line, and gives back the shares of its dead tries. */
async function freeAbandoned(
  engine: Engine,
  presence: Presence,
  name: string,
  ownDag: string,
): Promise<void> {
  const { shares = [], line = [] } = (await poolRecords.read(engine.table, name))?.value ?? {};
  const users = [
    ...(limitsOf(engine.settings, name, engine.clock.now()).per === undefined ? shares : []),
    ...line,
  ];
  for (const ref of new Map(users.map(({ dag, run }) => [runKey({ dag, run }), { dag, run }])).values()) {
    if (ref.dag === ownDag || presence.isServed({ ...ref, run: ownerOf(ref.run) })) continue;
    await changeRun(engine, ref, {
      apply({ run }) {
        const isNew = !run.changedByRequest || run.inLineFor !== undefined;
        run.inLineFor = undefined;
        return isNew;
      },
    });
  }
  await stepPool(engine, name);
}
