/**
 * Gives each result its version, in the write that records it (G12). A task's dependents in its own run are told in that
 * same write. Those in other runs are told nothing: they compare what they were made from when somebody asks.
 */
import { itemAt } from '../base/item-at.ts';
import { isSameJson } from '../base/json.ts';
import { allTasks, indexNamed, isProduction, reach, taskAt, type Graph } from '../graph/graph.ts';
import { hasInputs, isWait, traitsOf } from '../graph/spec.ts';
import type { Trace } from '../task/task-record.ts';
import { basisOf, forgetTask, type HasVersions, type Revisions, type Seen } from './basis.ts';
import { isDone, isUnfinished, phaseOfCode, stateOf, type Phase } from './phase.ts';
import type { RunStatus } from './status.ts';

/** What one draft has done to versions. */
export interface VersionNews {
  /** The tasks that have a new version. */
  changed: number[];
  /** The waits and the marks, whose inputs outside the run have yet to be noted. */
  unseen: number[];
  /** A task that has ended stands on an older version of an input. */
  leftOutdated?: boolean;
  wholeChanged?: boolean;
}

interface HasResults {
  status: RunStatus;
}

/** The part of a draft that matters here. */
interface VersionDraft {
  readonly graph: Graph;
  readonly run: HasVersions & HasResults;
  readonly phases: Buffer;
  readonly active: ReadonlyMap<number, unknown>;
  readonly news: VersionNews;
}

function isResult(phase: Phase): boolean {
  return isDone(phase) || phase === 'skippedByDate';
}

/** The version of a task's latest result, or 0 if it has had none. */
export function versionOf({ revisions }: HasVersions, task: number, phase: Phase): number {
  return revisions ? (revisions.versions[task] ?? 0) : Number(isResult(phase));
}

export function wholeVersionOf({ revisions, status }: HasVersions & HasResults): number {
  return revisions?.whole ?? Number(status.state === 'success' || status.state === 'skipped');
}

/** The tasks of its run that are made from a task. No task is made from a shadow, whose dependents stand on its parents. */
export function heirsOf(graph: Graph, { basis }: HasVersions, task: number): readonly number[] {
  if (taskAt(graph, task).shadow) return [];
  const above =
    graph.shadows.length > 0
      ? reach(graph, [task], 'downstream', (one) => !isProduction(graph, one))
      : [task];
  return [...above].flatMap((one) => itemAt(graph.children, one)).concat(basis?.readBy[task] ?? []);
}

/** It makes nothing itself, so running it again changes its version only if what it was made from has changed. */
export function onlyRelays(graph: Graph, task: number): boolean {
  const { awaits, senses, teardown, writes } = taskAt(graph, task);
  return awaits
    ? !('signal' in awaits)
    : graph.scopes.undoers.has(task) || ((teardown ?? senses) !== undefined && !writes);
}

function phaseIn({ phases }: VersionDraft, task: number): Phase {
  return phaseOfCode(phases[task]);
}

function hasBegun(draft: VersionDraft, task: number): boolean {
  const phase = phaseIn(draft, task);
  return draft.active.has(task) || phase === 'mapping' || (phase !== 'none' && !isUnfinished(phase));
}

/** Writes down what was implied so far. */
export function revisionsOf(draft: VersionDraft): Revisions {
  const { run, graph } = draft;
  if (run.revisions) return run.revisions;
  const versions = allTasks(graph).map((task) => versionOf(run, task, phaseIn(draft, task)));
  const blank = { skipped: {}, outdated: {}, early: {}, inPart: {}, refreshing: {} };
  const revisions: Revisions = (run.revisions = { versions, whole: wholeVersionOf(run), ...blank });
  for (const task of allTasks(graph)) {
    if (versions[task] && stateOf(phaseIn(draft, task)) === 'skipped') revisions.skipped[task] = true;
    if (hasBegun(draft, task)) noteEarly(draft, revisions, task);
  }
  return revisions;
}

function noteEarly(draft: VersionDraft, { early, inPart }: Revisions, task: number): void {
  const { after } = taskAt(draft.graph, task);
  const open = after.filter((one) => isUnfinished(phaseIn(draft, one)) && (!inPart[task] || inPart[one]));
  if (open.length > 0) early[task] = open;
  else forgetTask(early, task);
}

/** Comes before a request changes a task's phase. With `inPart`, it means only some items. */
export function noteRequest(draft: VersionDraft, task: number, inPart: boolean): void {
  const { run, graph } = draft;
  const phase = phaseIn(draft, task);
  const comesLate =
    phase === 'none' &&
    (run.status.state === 'success' || itemAt(graph.children, task).some((child) => hasBegun(draft, child)));
  const replaces = phase === 'mapping' || (phase !== 'none' && !isUnfinished(phase));
  const revisions = replaces || comesLate ? revisionsOf(draft) : run.revisions;
  if (!revisions) return;
  if (!inPart) forgetTask(revisions.inPart, task);
  else if (replaces || revisions.refreshing[task]) revisions.inPart[task] = true;
  forgetTask(revisions.refreshing, task);
  for (const child of replaces ? itemAt(graph.children, task) : []) {
    const early = revisions.early[child];
    if (early) revisions.early[child] = early.filter((parent) => parent !== task);
  }
}

/** A new try begins, from the inputs as they are now. */
export function noteBegun(draft: VersionDraft, task: number): void {
  const { revisions } = draft.run;
  if (!revisions) return;
  noteEarly(draft, revisions, task);
  const spec = taskAt(draft.graph, task);
  if (traitsOf(spec).runsCode || spec.map !== undefined) noteReplaced(draft, task);
  const outdated = revisions.outdated[task];
  if (outdated && !revisions.inPart[task]) revisions.outdated[task] = { by: outdated.by, redoing: true };
}

/** A try may have replaced the task's old result, so a refresh can no longer give that back. */
export function noteReplaced({ run }: VersionDraft, task: number): void {
  forgetTask(run.revisions?.refreshing, task);
}

/** Notes the inputs outside its run of a task that is about to begin. */
export function noteStart({ run, news }: VersionDraft, task: number, seen: Seen): void {
  const { startedFrom, madeFrom } = basisOf(run);
  const older = run.revisions?.inPart[task] && (startedFrom[task] ?? madeFrom[task]);
  if (!older) startedFrom[task] = seen;
  else if (!isSameJson(older, seen)) news.leftOutdated = true;
}

/** Notes the same for a wait or a mark, which has just ended. */
export function noteSeen(draft: VersionDraft, task: number, seen: Seen): void {
  const { madeFrom } = basisOf(draft.run);
  if (!isSameJson(madeFrom[task], seen) && !draft.news.changed.includes(task)) raiseVersion(draft, task);
  madeFrom[task] = seen;
}

/** Comes after a task has ended, in whatever way. */
export function noteEnd(draft: VersionDraft, task: number, phase: Phase, trace?: Trace): void {
  const { revisions } = draft.run;
  if (isResult(phase)) noteResult(draft, task, phase, trace);
  if (!revisions) return;
  forgetTask(revisions.refreshing, task);
  forgetTask(revisions.inPart, task);
  if (revisions.outdated[task] && revisions.versions[task]) draft.news.leftOutdated = true;
}

function noteResult(draft: VersionDraft, task: number, phase: Phase, trace?: Trace): void {
  const { run, graph } = draft;
  const { revisions } = run;
  const ran = phase === 'succeeded' || phase === 'skippedItself';
  const fingerprint = run.basis?.fingerprints[task];
  const hasNewInputs = noteBasis(draft, task, phase, trace);
  if (!revisions) {
    draft.news.changed.push(task);
    return;
  }
  const isSkip = stateOf(phase) === 'skipped';
  const outdated = revisions.outdated[task];
  const isSame =
    isSkip ||
    (trace?.fingerprint !== undefined
      ? trace.fingerprint === fingerprint
      : ran && onlyRelays(graph, task) && !outdated && !hasNewInputs);
  if (!isSame || !revisions.versions[task] || isSkip !== (revisions.skipped[task] ?? false))
    raiseVersion(draft, task);
  if (isSkip) revisions.skipped[task] = true;
  else forgetTask(revisions.skipped, task);
  if (!ran) noteEarly(draft, revisions, task);
  if (!ran || outdated?.redoing) forgetTask(revisions.outdated, task);
}

/** Returns whether the task's try started from other inputs outside its run than its last result did. */
function noteBasis({ run, graph, news }: VersionDraft, task: number, phase: Phase, trace?: Trace): boolean {
  const spec = taskAt(graph, task);
  const isSeenNow = phase === 'markedSuccess' || (phase === 'succeeded' && isWait(spec));
  if (isSeenNow && (phase === 'markedSuccess' || hasInputs(spec))) news.unseen.push(task);
  if (!trace && !run.basis) return false;
  const { fingerprints, madeFrom, startedFrom, readBy } = basisOf(run);
  if (trace?.fingerprint === undefined) forgetTask(fingerprints, task);
  else fingerprints[task] = trace.fingerprint;
  for (const ancestor of trace?.read?.flatMap((id) => indexNamed(graph, id) ?? []) ?? [])
    if (!readBy[ancestor]?.includes(task)) readBy[ancestor] = [...(readBy[ancestor] ?? []), task];
  const started = isSeenNow ? undefined : startedFrom[task];
  forgetTask(startedFrom, task);
  const differs = started !== undefined && !isSameJson(started, madeFrom[task]);
  if (started) madeFrom[task] = started;
  return differs;
}

function raiseVersion(draft: VersionDraft, task: number): void {
  const { run, graph, news } = draft;
  news.changed.push(task);
  const { revisions } = run;
  if (!revisions) return;
  if (isProduction(graph, task) && !news.wholeChanged) {
    revisions.whole++;
    news.wholeChanged = true;
  }
  // A task that was removed and has come back must not take a version that it had before.
  const last = itemAt(revisions.versions, task);
  revisions.versions[task] = last > 0 ? last + 1 : Math.max(revisions.whole, 1);
  for (const heir of heirsOf(graph, run, task)) {
    const phase = phaseIn(draft, heir);
    if (phase === 'none' || taskAt(graph, heir).neverStale || revisions.early[heir]?.includes(task)) continue;
    revisions.outdated[heir] = { by: task };
    if (!isUnfinished(phase) && revisions.versions[heir]) news.leftOutdated = true;
  }
}
