/** Finds stale results (G12). It begins at the listed changes and goes downstream, so it reads little besides its answer. */
import pMap from 'p-map';
import { itemAt } from '../../core/base/item-at.ts';
import { isProduction, taskAt } from '../../core/graph/graph.ts';
import { WHOLE_RUN } from '../../core/run/basis.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { hasRestedSince, phaseAt } from '../../core/run/run.ts';
import { heirsOf, onlyRelays } from '../../core/run/versions.ts';
import { inDependencyOrder } from '../../core/staleness/order.ts';
import { MINUTE } from '../../core/time/duration.ts';
import { runName } from '../../core/time/names.ts';
import { spanOfRun } from '../../core/waits/awaited.ts';
import type { TableReader } from '../ports/table.ts';
import { allChanges, changesIn, subjectOfRun, type Change } from '../records/changes.ts';
import { NO_DAG } from '../store/keys.ts';
import { dependentsIn, type Dependent, type Dependents, type Scope } from './dependents.ts';
import { findKnownRun, type History, type KnownRun } from './history.ts';
import type { Because } from './inputs.ts';
import { canBeStale, outdatedIn, wasRuledOut } from './judge-run.ts';

const FOLLOWED_AT_ONCE = 32;
/** A step notes the time when it decides, and may write this much later. */
const LONGEST_STEP = 15 * MINUTE;

export interface Stale extends Dependent {
  because: Because;
  /** It is stale only because something that it was made from is. */
  isIndirect: boolean;
  /** It is being run again, or was skipped and may well be skipped again. So it is not shown, and only passes staleness on. */
  isHidden: boolean;
  /** The stale results that it was made from. */
  needs: Set<Stale>;
}

export interface Search {
  scope?: Scope;
  /** It goes no further downstream once it has found this many runs. */
  mostRuns?: number;
}

export interface FoundStale {
  stale: Stale[];
  /** It stopped at `mostRuns`. */
  isCut: boolean;
}

type Root = Dependent & Pick<Stale, 'because'>;

export async function findStale(history: History, search: Search = {}): Promise<FoundStale> {
  const { scope, mostRuns = Infinity } = search;
  const dependents = dependentsIn(history, scope);
  const lately = history.reader.clock.now() - LONGEST_STEP;
  const changes: Pick<Change, 'subject' | 'isNews'>[] = await listedChanges(history.reader.table, scope);
  const judged = new Set<KnownRun>();
  const roots: Root[][] = [];
  let at = 0;
  while (at < changes.length && roots.length < mostRuns) {
    const some = changes.slice(at, at + FOLLOWED_AT_ONCE);
    at += some.length;
    const suspects = await Promise.all(
      some.map(async ({ subject, isNews }) => [
        'dag' in subject ? await findKnownRun(history, subject) : undefined,
        ...(isNews ? await dependents.ofSubject(subject) : []).map(({ known }) => known),
      ]),
    );
    const runs = [...new Set(suspects.flat())].flatMap((known) => (known && !judged.has(known) ? known : []));
    for (const known of runs) {
      judged.add(known);
      // It may have been repaired since the list was read, and so have left the runs after it behind.
      if (!hasRestedSince(known.run, lately))
        changes.push({ subject: subjectOfRun(known.run), isNews: true });
    }
    const rootsIn = async (known: KnownRun): Promise<Root[]> =>
      [...(await outdatedIn(history, known))].map(([task, because]) => ({ known, task, because }));
    for (const ofRun of await pMap(runs, rootsIn, { concurrency: FOLLOWED_AT_ONCE }))
      if (ofRun.length > 0) roots.push(ofRun);
  }
  const found = await spread(history, dependents, roots.flat(), mostRuns);
  return { ...found, isCut: found.isCut || at < changes.length };
}

/** What would be stale if these tasks had new versions. They themselves are left out. */
export async function findWouldBeStale(
  history: History,
  tasks: readonly Dependent[],
  mostRuns: number,
): Promise<FoundStale> {
  const roots = tasks.map((one) => ({ ...one, because: becauseOf(one) }));
  const isCause = ({ known, task }: Dependent): boolean => !onlyRelays(known.graph, task);
  const own = new Set(tasks.map(({ known }) => known)).size;
  const found = await spread(history, dependentsIn(history), roots.filter(isCause), own + mostRuns);
  const nameOf = ({ known: { run, graph }, task }: Dependent): string =>
    `${run.dag} ${run.id} ${taskAt(graph, task).id}`;
  const asked = new Set(tasks.filter((one) => !isCause(one)).map(nameOf));
  return { ...found, stale: found.stale.filter((one) => one.isIndirect && !asked.has(nameOf(one))) };
}

async function listedChanges(table: TableReader, scope: Scope | undefined): Promise<Change[]> {
  if (!scope) return allChanges(table);
  if ((await allChanges(table, 1)).length === 0) return [];
  const lists = await pMap(scope, ([dag, { from, to }]) => changesIn(table, dag, from, to), {
    concurrency: FOLLOWED_AT_ONCE,
  });
  return lists.flat().concat(await changesIn(table, NO_DAG));
}

/** A run's name takes long to work out, and each of its tasks asks for it. */
const runNames = new WeakMap<KnownRun, string>();

function becauseOf({ known, task }: Dependent): Because {
  const { run, graph } = known;
  const name = runNames.get(known) ?? runName(run, graph.spec);
  runNames.set(known, name);
  return { dag: run.dag, run: run.id, name, task: taskAt(graph, task).id };
}

async function spread(
  history: History,
  dependents: Dependents,
  roots: readonly Root[],
  mostRuns: number,
): Promise<FoundStale> {
  const now = history.reader.clock.now();
  const byRun = new Map<KnownRun, Map<number, Stale>>();
  const stale: Stale[] = [];

  function add({ known, task }: Dependent, because: Because, isIndirect: boolean): Stale {
    const ofRun = byRun.get(known) ?? new Map<number, Stale>();
    let one = ofRun.get(task);
    if (one) return one;
    const isHidden = isUnfinished(phaseAt(known.run, task)) || (isIndirect && wasRuledOut(known, task));
    stale.push((one = { known, task, because, isIndirect, isHidden, needs: new Set() }));
    byRun.set(known, ofRun.set(task, one));
    return one;
  }

  const waitersFor = new Map<KnownRun, Promise<Dependent[]>>();
  async function elsewhere({ known, task }: Stale): Promise<Dependent[]> {
    const waiters = waitersFor.get(known) ?? dependents.of(known, WHOLE_RUN);
    waitersFor.set(known, waiters);
    const all = (await Promise.all([waiters, dependents.of(known, task)])).slice(
      isProduction(known.graph, task) ? 0 : 1,
    );
    return all.flat().filter((one) => !wasRuledOut(one.known, one.task));
  }

  for (const root of roots) add(root, root.because, false);
  let followed = 0;
  while (followed < stale.length && byRun.size <= mostRuns) {
    const some = stale.slice(followed, followed + FOLLOWED_AT_ONCE);
    followed += some.length;
    const others = await Promise.all(some.map(elsewhere));
    for (const [at, one] of some.entries()) {
      const { known } = one;
      const heirs = heirsOf(known.graph, known.run, one.task).map((task) => ({ known, task }));
      for (const next of heirs.concat(itemAt(others, at)))
        if (canBeStale(next.known, next.task, now)) add(next, becauseOf(one), true).needs.add(one);
    }
  }
  return { stale, isCut: followed < stale.length };
}

/** Each comes after all that it was made from. Otherwise older runs come first. */
export function staleInOrder(stale: readonly Stale[]): Stale[] {
  const endOf = ({ known }: Stale): number => spanOfRun(known.run).end;
  const nameOf = ({ known: { run } }: Stale): string => `${run.dag} ${run.id}`;
  const byTime = stale.toSorted(
    (a, b) => endOf(a) - endOf(b) || (a.known === b.known ? a.task - b.task : nameOf(a) < nameOf(b) ? -1 : 1),
  );
  return inDependencyOrder(byTime, ({ needs }) => needs).flat();
}
