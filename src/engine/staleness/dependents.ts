/** From a run or a dataset to the tasks of other runs that are made from it. */
import { addTo } from '../../core/base/add-to.ts';
import { writersByDataset } from '../../core/graph/datasets.ts';
import { indexNamed, taskAt } from '../../core/graph/graph.ts';
import type { AwaitedDag, Read } from '../../core/graph/spec.ts';
import { WHOLE_RUN } from '../../core/run/basis.ts';
import { ONCE_RUN } from '../../core/schedule/once.ts';
import { intervalAt, intervalsFrom, keyAt } from '../../core/time/timeline.ts';
import {
  coveredDates,
  covers,
  slackOf,
  timeOfRun,
  type Dates,
  type RunTime,
} from '../../core/waits/coverage.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { remembered } from '../reads/lookup.ts';
import { sourcesOf, type Source } from '../reads/sources.ts';
import type { Subject } from '../records/changes.ts';
import { runsOf } from '../records/runs.ts';
import { findKnownRun, type History, type KnownRun } from './history.ts';
import { hasSkipped } from './inputs.ts';

/** Under `dependsOnPast` staleness goes on from run to run, so they are read ahead, the further the longer it has gone on. */
const MOST_AHEAD = 32;

export interface Dependent {
  known: KnownRun;
  task: number;
}

/** A task that waits for a DAG, or reads what it writes. */
interface Edge {
  dag: KnownDag;
  task: number;
  source: Source;
}

/** For each DAG that matters, the ends of the runs that do. */
export type Scope = ReadonlyMap<string, { from: number; to: number }>;

export interface Dependents {
  /** Those that are made from one task or, with `WHOLE_RUN`, that wait for the run as a whole. */
  of(known: KnownRun, task: number): Promise<Dependent[]>;
  /** Those that are made from any part of a run, or from some dates of a dataset. */
  ofSubject(subject: Subject): Promise<Dependent[]>;
}

export function dependentsIn(history: History, scope?: Scope): Dependents {
  const matters = ({ state }: KnownDag): boolean => !scope || scope.has(state.id);
  let readAhead = 1;

  /** By the index of the task that they lead from. */
  const edgesFrom = remembered(async (id: string) => {
    const edges = new Map<number, Edge[]>();
    const own = await history.dag(id);
    if (!own) return edges;
    const datasets = writersByDataset([own.graph.spec]);
    // A DAG that waits for hundreds would otherwise have them all read for a change in each.
    const leadsHere = (input: AwaitedDag | Read): boolean =>
      'dataset' in input ? datasets.has(input.dataset) : input.dag === id;
    const linked = await Promise.all([
      history.linked('awaits', id),
      ...[...datasets.keys()].map((name) => history.linked('reads', name)),
    ]);
    for (const dag of new Set(linked.flat().filter(matters))) {
      for (const task of dag.graph.withInputs) {
        for (const source of await sourcesOf(history, taskAt(dag.graph, task), leadsHere)) {
          const from = source.task === undefined ? WHOLE_RUN : indexNamed(own.graph, source.task);
          if (source.dag.state.id !== id || from === undefined) continue;
          addTo(edges, from, { dag, task, source });
        }
      }
    }
    return edges;
  });

  /** The runs of a DAG that end about from one time to another, and that pass a test. */
  async function runsAround(
    dag: KnownDag,
    ends: { from: number; to: number },
    test: (own: RunTime) => boolean,
  ): Promise<KnownRun[]> {
    const { state, graph } = dag;
    const wanted = scope?.get(state.id) ?? ends;
    const [from, to] = [Math.max(ends.from, wanted.from), Math.min(ends.to, wanted.to)];
    if (from > to) return [];
    if (!graph.spec.schedule || from === -Infinity) {
      const range = {
        from: from > -Infinity ? keyAt(from) : undefined,
        to: to < Infinity ? `${keyAt(to)}~` : undefined,
      };
      const found: KnownRun[] = [];
      for await (const run of runsOf(history.reader.table, state.id, range))
        if (test(timeOfRun(run, graph.spec))) found.push(await history.adopt(dag, run));
      return found;
    }
    const ids: string[] = [];
    for (const interval of intervalsFrom(state.timeline, intervalAt(state.timeline, from - 1))) {
      if (interval.start > to || interval.end > (state.horizon ?? -Infinity)) break;
      if (test({ ...interval, datedBy: graph.spec.datedBy })) ids.push(keyAt(interval.start));
    }
    return (await history.runs(dag, ids)).filter((one) => one !== undefined);
  }

  function runsBehind({ dag, source }: Edge, { run, dag: own }: KnownRun): Promise<KnownRun[]> | KnownRun[] {
    const { interval } = run;
    const { once, datedBy } = own.graph.spec;
    if (once)
      return run.id === ONCE_RUN ? runsAround(dag, { from: -Infinity, to: Infinity }, () => true) : [];
    if (!interval) return [];
    const next = intervalAt(own.state.timeline, interval.end);
    const [{ window = 0, offset = 0, match = 'time' }, slack] = [source, slackOf(source)];
    const from = (match === 'time' ? interval.end : interval.start) - offset - slack;
    const last = Math.max(interval.end + window, next.end) - offset + slack;
    // A run that is dated by its start may end long after that instant.
    const to =
      match === 'instant' && dag.graph.spec.schedule ? intervalAt(dag.state.timeline, last).end : last;
    return runsAround(dag, { from, to }, (time) => covers(time, source, datedBy, interval, next));
  }

  /** The next interval and, while the task was skipped there, those after it. */
  async function inFuture({ dag, run }: KnownRun, task: number): Promise<Dependent[]> {
    const found: Dependent[] = [];
    const { timeline, id } = dag.state;
    const last = scope?.get(id)?.to ?? Infinity;
    for (let interval = run.interval; interval && interval.end < last;) {
      interval = intervalAt(timeline, interval.end);
      const coming = intervalsFrom(timeline, interval);
      const isRead = history.has(dag, keyAt(interval.start));
      const length = isRead ? 1 : readAhead;
      if (!isRead) readAhead = Math.min(2 * readAhead, MOST_AHEAD);
      const [known] = await history.runs(
        dag,
        Array.from({ length }, () => keyAt(coming.next().value.start)),
      );
      if (known) found.push({ known, task });
      if (!known || !hasSkipped(known, task)) break;
    }
    return found;
  }

  async function of(known: KnownRun, task: number): Promise<Dependent[]> {
    const edges = (await edgesFrom(known.run.dag)).get(task) ?? [];
    const found = await Promise.all(
      edges.map(async (edge) =>
        (await runsBehind(edge, known)).map((one) => ({ known: one, task: edge.task })),
      ),
    );
    return found
      .flat()
      .concat(known.graph.spec.tasks[task]?.dependsOnPast ? await inFuture(known, task) : []);
  }

  async function ofDates(dataset: string, { first, last }: Dates): Promise<Dependent[]> {
    const found: Dependent[][] = [];
    for (const dag of (await history.linked('reads', dataset)).filter(matters)) {
      for (const task of dag.graph.readers) {
        for (const read of taskAt(dag.graph, task).reads?.filter((one) => one.dataset === dataset) ?? []) {
          const [{ window = 0, offset = 0 }, slack] = [read, slackOf({ match: 'date' })];
          const ends = {
            from: Date.parse(first) - offset - slack,
            to: Date.parse(last) + window - offset + slack,
          };
          const runs = await runsAround(dag, ends, (own) => {
            const dates = coveredDates(own, read);
            return dates.first <= last && dates.last >= first;
          });
          found.push(runs.map((known) => ({ known, task })));
        }
      }
    }
    return found.flat();
  }

  async function ofSubject(subject: Subject): Promise<Dependent[]> {
    if ('dataset' in subject) return ofDates(subject.dataset, subject.dates);
    const known = await findKnownRun(history, subject);
    if (!known) return [];
    const tasks = new Set([...(await edgesFrom(subject.dag)).keys(), ...known.graph.dependOnPast]);
    return (await Promise.all([...tasks].map((task) => of(known, task)))).flat();
  }

  return { of, ofSubject };
}
