/** Answers a task's questions about runs. */
import { indexNamed, taskAt, type Graph } from '../../core/graph/graph.ts';
import { stateOf, type TaskState } from '../../core/run/phase.ts';
import { phaseAt, type Run } from '../../core/run/run.ts';
import { hasEnded } from '../../core/run/status.ts';
import { ONCE_RUN } from '../../core/schedule/once.ts';
import { datedRunId } from '../../core/time/dated-runs.ts';
import { keyAt } from '../../core/time/timeline.ts';
import type { RunReader } from '../../engine/context/engine.ts';
import { itemReader } from '../../engine/reads/read-items.ts';
import { loadJson } from '../../engine/records/payloads.ts';
import { positionOf, runRecords, runsOf } from '../../engine/records/runs.ts';
import { signalRecords } from '../../engine/records/signals.ts';
import { loadGraph } from '../../engine/records/specs.ts';
import type { TaskSetting } from '../task-setting.ts';
import type { Peek, Queries, RunName, SeenRun } from './queries.ts';
import { readValues } from './read-values.ts';

type Answers = { [Kind in keyof Queries]: (query: Queries[Kind][0]) => Promise<Queries[Kind][1]> };

export function peekWith(
  reader: RunReader,
  ownTask: () => TaskSetting,
  noteRead: (task: string) => void,
): Peek {
  const { table, blobs } = reader;
  const withGraph = async (run: Run): Promise<{ run: Run; graph: Graph }> => ({
    run,
    graph: await loadGraph(blobs, run.spec),
  });

  async function find(dag: string, name: RunName): Promise<{ run: Run; graph: Graph } | undefined> {
    if ('id' in name) {
      const run = (await runRecords.read(table, { dag, run: name.id }))?.value;
      return run && withGraph(run);
    }
    // An interval that starts or ends at an instant is one of the last two that have begun by then.
    const instant = 'end' in name ? name.end : name.dated;
    let looks = 2;
    for await (const run of runsOf(table, dag, { to: keyAt(instant), newestFirst: true, page: looks })) {
      const found = await withGraph(run);
      if (run.interval?.['end' in name ? 'end' : found.graph.spec.datedBy] === instant) return found;
      if (--looks === 0) break;
    }
    if ('end' in name) return undefined;
    const once = await find(dag, { id: ONCE_RUN });
    return once?.graph.spec.once?.at === instant ? once : find(dag, { id: datedRunId(instant) });
  }

  const answers: Answers = {
    async run({ dag, run }) {
      const found = await find(dag, run);
      return found ? seen(found) : null;
    },
    conf: async ({ dag, run }) => (await loadJson(blobs, (await find(dag, run))?.run.request.conf)) ?? '{}',
    async earlier({ dag, before, states, most }) {
      const own = (await find(dag, before))?.run;
      const to = own ? positionOf(own) : 'dated' in before ? keyAt(before.dated) : '';
      const runs: SeenRun[] = [];
      for await (const run of runsOf(table, dag, { to, newestFirst: true, page: most + 1 })) {
        if (run.id !== own?.id && (states?.includes(run.status.state) ?? true))
          runs.push(seen(await withGraph(run)));
        if (runs.length === most) break;
      }
      return runs;
    },
    async states({ dag, run: name }) {
      const found = await find(dag, name);
      if (!found) return {};
      const itemsOf = itemReader(reader, found.run, found.graph);
      const states: [string, TaskState | TaskState[]][] = [];
      for (const [task, { id }] of found.graph.spec.tasks.entries()) {
        const items = await itemsOf(task);
        states.push([id, items?.length ? items.map(stateOf) : stateOf(phaseAt(found.run, task))]);
      }
      return Object.fromEntries(states);
    },
    async values({ dag, run, task, key, items, isOwn }) {
      const found = await find(dag, run);
      const index = found && indexNamed(found.graph, task);
      if (!found || index === undefined) return [];
      if (isOwn) noteRead(task);
      return readValues(reader, found.run, found.graph, index, { key, items });
    },
    async signal() {
      const { run: ref, graph, task } = ownTask();
      const { id, signal: name = '' } = taskAt(graph, task);
      const sent = (await signalRecords.read(table, { ...ref, name }))?.value;
      const found = sent && (await find(ref.dag, { id: ref.run }));
      const clearedAt = found?.run.asked.signalsFrom?.[indexNamed(found.graph, id) ?? -1];
      if (!sent || (sent.turn ?? 0) <= (clearedAt ?? -1)) return null;
      return { payload: await loadJson(blobs, sent.payload), sentAt: sent.sentAt };
    },
  };
  return (kind, query) => answers[kind](query);
}

function seen({ run, graph: { spec } }: { run: Run; graph: Graph }): SeenRun {
  const { id, interval, status, createdAt, request, backfill } = run;
  return {
    id,
    interval: interval && { start: interval.start, end: interval.end },
    datedBy: spec.datedBy,
    onceAt: id === ONCE_RUN ? (spec.once?.at ?? createdAt) : undefined,
    isByData: run.updates !== undefined,
    origin: backfill && status.state === 'running' && status.forBackfill ? 'backfill' : request.origin,
    state: status.state,
    createdAt,
    startedAt: status.state === 'queued' ? undefined : status.startedAt,
    endedAt: hasEnded(status) ? status.endedAt : undefined,
  };
}
