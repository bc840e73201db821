/** Sends a signal to the run that is named, or else to the one that needs it. */
import { InputError } from '../../core/base/errors.ts';
import { idMistake, normalId } from '../../core/base/ids.ts';
import { writeJson } from '../../core/base/json.ts';
import { enforceLimit, limits } from '../../core/base/limits.ts';
import { withNotes } from '../../core/base/notes.ts';
import { listOf, suggest } from '../../core/base/words.ts';
import { taskAt } from '../../core/graph/graph.ts';
import { signalOf, type DagSpec } from '../../core/graph/spec.ts';
import { isUnfinished } from '../../core/run/phase.ts';
import { blankRun, phaseAt, type RunRef } from '../../core/run/run.ts';
import { withTurn, type DagState } from '../../core/schedule/dag-state.ts';
import { ONCE_RUN, onceDueAt } from '../../core/schedule/once.ts';
import { comingIntervals } from '../../core/schedule/schedule.ts';
import type { Signalled } from '../../replies/runs.ts';
import type { Engine } from '../context/engine.ts';
import { update } from '../context/write.ts';
import { noteOf } from '../effects/audit.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf } from '../reads/labels.ts';
import { readReplacers } from '../reads/replacers.ts';
import { selectTarget, targetAt, type OneRun, type Target } from '../reads/select-runs.ts';
import type { NoteOption } from '../records/audit.ts';
import { savePayload } from '../records/payloads.ts';
import { readRuns, runRecords } from '../records/runs.ts';
import { signalRecords } from '../records/signals.ts';
import { loadGraph } from '../records/specs.ts';
import { changeRun } from '../runs/change-run.ts';
import { blobPrefixes } from '../store/keys.ts';
import { changeDag } from './deploy.ts';

export interface SignalOptions extends OneRun, NoteOption {
  /** Any JSON value. It becomes the wait's output. */
  payload?: unknown;
}

function waitsFor(spec: DagSpec): [task: number, name: string][] {
  return spec.tasks.flatMap((one, task): [number, string][] => {
    const name = signalOf(one);
    return name === undefined ? [] : [[task, name]];
  });
}

export async function signal(
  engine: Engine,
  dag: KnownDag,
  typed: string,
  { payload: value, note: typedNote, ...run }: SignalOptions,
): Promise<Signalled> {
  const name = normalId(typed);
  const { id } = dag.state;
  const named = selectTarget(dag, run);
  const waiting = await runsWaitingFor(engine, dag, name, named);
  const names = waitsFor(dag.graph.spec).map(([, known]) => known);
  if (idMistake(name) ?? (!names.includes(name) && waiting.length === 0)) {
    throw new InputError(`No task of ${id} waits for a signal "${typed}". ${suggest(name, names)}`);
  }
  const target = named ?? usualTarget(engine, dag, waiting);
  const json = writeJson(value, 'The payload');
  enforceLimit(
    Buffer.byteLength(json ?? ''),
    limits.confBytes,
    'bytes of payload',
    'Pass the name of a file instead.',
  );

  const note = noteOf(engine, { note: typedNote });

  const state = await changeDag(
    engine,
    dag,
    { action: 'signal', note, details: { run: target.run, signal: name } },
    withTurn,
  );
  const payload = json === undefined ? undefined : await savePayload(engine.blobs, blobPrefixes.conf, json);
  const ref = { dag: id, run: target.run };
  const sent = { payload, sentAt: engine.clock.now(), turn: state.turn };
  await update(engine, signalRecords, { ...ref, name }, (known) =>
    (known?.turn ?? 0) > (sent.turn ?? 0) ? undefined : { ...sent, notes: withNotes(known ?? {}, note?.key) },
  );
  const undelivered = await whyUndelivered(engine, state, name, ref);
  // The write makes the run due, and a step that has just found no signal loses its race and looks again.
  const stands = await changeRun(engine, ref, { apply: (draft) => draft.wasActive });
  const request = { id: '', origin: 'trigger' as const, at: engine.clock.now() };
  return {
    ...labelOf(stands ?? blankRun(dag.graph, target.run, target.interval, request), dag.graph),
    signal: name,
    delivered: undelivered === null,
    note: undelivered,
  };
}

async function whyUndelivered(
  engine: Engine,
  state: DagState,
  name: string,
  { dag, run: id }: RunRef,
): Promise<string | null> {
  const replacerOf = await readReplacers(engine, state);
  const run = (await runRecords.read(engine.table, { dag, run: id }))?.value;
  if (!run) return `No such run exists yet: ${dag} has no run "${id}". The signal is kept until it does.`;
  const graph = await loadGraph(engine.blobs, run.spec);
  for (const [task] of waitsFor(graph.spec).filter(([, known]) => known === name)) {
    const phase = phaseAt(run, task);
    if (phase === 'none' || isUnfinished(phase) || (await replacerOf(run, graph, taskAt(graph, task).id)))
      return null;
  }
  return `No task of the run ${id} is waiting for it any more. A wait that is cleared needs a new signal, so clear first.`;
}

/** A backfill's run, or one with only shadows left, holds no run slot, and is found only if it is `named`. */
async function runsWaitingFor(
  { table, blobs }: Engine,
  { state }: KnownDag,
  name: string,
  named: Target | undefined,
): Promise<Target[]> {
  const targets: Target[] = [];
  const ids = (named ? [named] : state.runSlots).map(({ run }) => run);
  for (const run of await readRuns(table, state.id, ids)) {
    if (!run) continue;
    const waits = waitsFor((await loadGraph(blobs, run.spec)).spec);
    if (waits.some(([task, known]) => known === name && isUnfinished(phaseAt(run, task))))
      targets.push({ run: run.id, interval: run.interval });
  }
  return targets;
}

/** The one run that needs it, or else the next that the schedule will start. */
function usualTarget({ clock }: Engine, { state, graph }: KnownDag, waiting: readonly Target[]): Target {
  if (waiting.length > 1) {
    throw new InputError(
      `Several runs wait for that signal: ${listOf(waiting.map(({ run }) => run))}. Choose one with --date or --id.`,
    );
  }
  const [next] = comingIntervals(state, graph.spec, clock.now());
  const target =
    waiting[0] ??
    (onceDueAt(state, graph.spec, clock.now()) === undefined ? next && targetAt(next) : { run: ONCE_RUN });
  if (!target)
    throw new InputError(
      `No run of ${state.id} is waiting. Name the run with ${graph.spec.schedule ? '--date' : '--id'}.`,
    );
  return target;
}
