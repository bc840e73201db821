import { InputError } from '../../core/base/errors.ts';
import { countOf, listOf } from '../../core/base/words.ts';
import { explainAbsence } from '../../core/explain/explain-absence.ts';
import { findTask, taskAt } from '../../core/graph/graph.ts';
import { idIn } from '../../core/graph/renames.ts';
import { taskStates } from '../../core/run/phase.ts';
import { isIdle, type Run } from '../../core/run/run.ts';
import { ONCE_RUN } from '../../core/schedule/once.ts';
import { comingIntervals, defaultInterval } from '../../core/schedule/schedule.ts';
import { dateOf } from '../../core/time/timeline.ts';
import { localDate } from '../../core/time/zone.ts';
import type { Cause, Explanation } from '../../replies/runs.ts';
import type { Reader } from '../context/engine.ts';
import { explainRun } from '../reads/explain-run.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf, nameIn } from '../reads/labels.ts';
import {
  findRun,
  noSuchRun,
  selectTarget,
  targetAt,
  type OneRun,
  type Target,
} from '../reads/select-runs.ts';
import { linkToOtherDag, linkToPast, type Link } from '../reads/wait-chain.ts';
import { loadGraph } from '../records/specs.ts';
import type { Stale } from '../staleness/find-stale.ts';
import { describeBecause, staleInRun } from '../staleness/select-stale.ts';
import { countFailed } from './dag-view.ts';
import { notesOfRun, readNotes } from './notes.ts';

const LINKS_FOLLOWED = 20;

export interface WhyQuery extends OneRun {
  task?: string;
  /** Of a mapped task. */
  item?: number;
}

/** Why a task, or a run, stands as it does. With no run named, it is the one that is owed or else the latest. */
export async function why(reader: Reader, dag: KnownDag, query: WhyQuery): Promise<Explanation> {
  const now = reader.clock.now();
  if (query.item !== undefined && query.task === undefined) throw new InputError('--item needs a task.');
  const named = selectTarget(dag, query);
  const target = named ?? (await usualTarget(reader, dag, now));
  const run = target && (await findRun(reader, dag, target));
  const explanation = run
    ? await explainRun(reader, dag, run, query.task, query.item)
    : explainNoRun(dag, target, query.task, now);
  const chain = run ? await followLinks(reader, dag, run, explanation) : [];
  const others = named ? [] : await otherTrouble(reader, dag, explanation.run);
  const notes = await (run ? notesOfRun(reader, run) : readNotes(reader, [dag.state.pauseNote]));
  const stale = run ? await staleIn(reader, run, explanation.task) : [];
  return {
    ...explanation,
    ...(stale[0] && { stale: stale[0][1].because }),
    ...(notes && { notes }),
    reason: [explanation.reason, ...describeStale(dag, stale, explanation.task), ...others].join(' '),
    causes: [...explanation.causes, ...chain],
  };
}

async function staleIn(reader: Reader, run: Run, task: string | undefined): Promise<[string, Stale][]> {
  const stale = await staleInRun(reader, run, await loadGraph(reader.blobs, run.spec));
  return [...stale]
    .filter(([id]) => task === undefined || id === task)
    .sort(([, a], [, b]) => a.task - b.task);
}

function describeStale({ state }: KnownDag, stale: [string, Stale][], task: string | undefined): string[] {
  const [, first] = stale[0] ?? [];
  if (!first) return [];
  let root = first;
  for (const seen = new Set([root]); root.isIndirect; seen.add(root)) {
    const [next] = root.needs;
    if (!next || seen.has(next)) break;
    root = next;
  }
  const what =
    task === undefined
      ? `${listOf(stale.map(([id]) => id))} ${stale.length > 1 ? 'are' : 'is'}`
      : 'Its result is';
  const origin = root === first ? '' : `, since ${describeBecause(root)}`;
  return [
    `${what} stale, as ${describeBecause(first)}${origin}. "millrace refresh ${state.id}" repairs that.`,
  ];
}

/** With no run named, the latest must not hide an older one that failed or is still held up. */
async function otherTrouble(reader: Reader, dag: KnownDag, shown: string): Promise<string[]> {
  const { count, more, oldest } = await countFailed(reader, dag);
  const waiting = dag.state.runSlots.map(({ run }) => run).filter((run) => run < shown);
  return [
    oldest &&
      (count > 1 || oldest.run !== shown) &&
      `${more ? 'Over ' : ''}${countOf(count, 'run')} failed and ${count === 1 ? 'was' : 'were'} not repaired, the oldest for ${oldest.name} (--id ${oldest.run}). "millrace status --failed" lists them.`,
    waiting.length > 0 &&
      `Earlier runs have not ended: ${listOf(waiting.map((run) => nameIn(dag, run)))}. Ask with ${dag.graph.spec.schedule ? '--date' : '--id'}.`,
  ].filter((sentence) => typeof sentence === 'string');
}

/** Follows the first wait that leads to another run, and then the first there, until none does. */
async function followLinks(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  explanation: Explanation,
): Promise<Cause[]> {
  const chain: Cause[] = [];
  const seen = new Set<string>();
  let at = { dag, run, explanation };
  while (seen.size < LINKS_FOLLOWED) {
    const link = await linkFrom(reader, at.dag, at.run, at.explanation);
    const key = link && JSON.stringify([link.dag.state.id, link.target.run, link.task]);
    if (!link || !key || seen.has(key)) break;
    seen.add(key);
    const theirs = await findRun(reader, link.dag, link.target);
    const graph = theirs ? await loadGraph(reader.blobs, theirs.spec) : link.dag.graph;
    const linked = link.task && idIn(graph, link.task, link.dag.graph);
    const task = linked !== undefined && graph.indexOf.has(linked) ? linked : undefined;
    const there = theirs
      ? await explainRun(reader, link.dag, theirs, task)
      : explainNoRun(link.dag, link.target, task, reader.clock.now());
    const own = {
      task: task ?? taskAt(graph, 0).id,
      state: taskStates.find((one) => one === there.state) ?? 'none',
      reason: there.reason,
    };
    const isOwnPast = link.dag.state.id === at.run.dag && link.reason !== '';
    for (const cause of there.causes.length > 0 ? there.causes : [own]) {
      const reason = isOwnPast ? `${cause.reason} ${link.reason}` : cause.reason;
      chain.push({ ...cause, reason, dag: there.dag, run: there.run, name: there.name, date: there.date });
    }
    if (!theirs) break;
    at = { dag: link.dag, run: theirs, explanation: there };
  }
  return chain;
}

async function linkFrom(
  reader: Reader,
  dag: KnownDag,
  run: Run,
  explanation: Explanation,
): Promise<Link | undefined> {
  const graph = await loadGraph(reader.blobs, run.spec);
  for (const { task: id } of [explanation, ...explanation.causes]) {
    if (id === undefined) continue;
    const task = findTask(graph, id);
    const link =
      (await linkToOtherDag(reader, run, graph, task)) ?? (await linkToPast(reader, dag, run, graph, task));
    if (link) return link;
  }
  return undefined;
}

function explainNoRun(
  dag: KnownDag,
  target: Target | undefined,
  id: string | undefined,
  now: number,
): Explanation {
  if (target && !target.interval && !(dag.graph.spec.once && target.run === ONCE_RUN))
    throw noSuchRun(dag, [target]);

  const { state, graph } = dag;
  const task = id === undefined ? undefined : taskAt(graph, findTask(graph, id)).id;
  const interval = target?.interval;
  const date = interval ? dateOf(interval, graph.spec.datedBy) : localDate(graph.spec.timezone, now);
  const [next] = comingIntervals(state, graph.spec, now);
  return {
    ...labelOf({ dag: state.id, id: target?.run ?? '', date, interval }, graph),
    task,
    state: 'none',
    reason: explainAbsence(state, graph.spec, interval, now),
    causes: [],
    unfinished: !state.paused && !state.absent && !!interval && !!next && interval.start >= next.start,
  };
}

async function usualTarget(reader: Reader, dag: KnownDag, now: number): Promise<Target | undefined> {
  const { state, graph } = dag;
  const latest = await findRun(reader, dag, undefined);
  const [next] = comingIntervals(state, graph.spec, now);
  const owed = state.firstSeen !== undefined && next && next.end <= now;
  if (latest && (!owed || !isIdle(latest))) return { run: latest.id, interval: latest.interval };
  return graph.spec.schedule && targetAt(next ?? defaultInterval(state, graph.spec, now));
}
