/** Applies a stored clear, mark or cancel to its runs. Whoever asked does that page by page, or else the scheduler does. */
import pMap from 'p-map';
import { withNotes } from '../../core/base/notes.ts';
import { readsItself } from '../../core/graph/datasets.ts';
import type { Draft } from '../../core/run/draft.ts';
import type { DagState } from '../../core/schedule/dag-state.ts';
import { isAheadOf, type RangeRequest } from '../../core/schedule/range-request.ts';
import type { Engine } from '../context/engine.ts';
import type { KnownDag } from '../reads/known-dag.ts';
import { labelOf } from '../reads/labels.ts';
import { effectOf, previewPage, type PagePreview, type Touched } from '../reads/preview-request.ts';
import type { Target } from '../reads/select-runs.ts';
import { changeRun } from './change-run.ts';

const WRITTEN_AT_ONCE = 32;

export interface CarriedOut {
  touched: Touched[];
  /** How many of the range's intervals the request has now reached. */
  done: number;
  /** The DAG's state with that progress noted. The scheduler then leaves the request alone until a time. */
  noted(state: DagState, leftUntil: number): DagState;
}

export async function carryOutPage(
  engine: Engine,
  dag: KnownDag,
  request: RangeRequest,
  known?: PagePreview,
): Promise<CarriedOut> {
  const { touched, seen, next } = known ?? (await previewPage(engine, dag, request));
  const applied = await pMap(touched, ({ target }) => applyRequests(engine, dag, target, request.turn), {
    // A mark notes the versions of its inputs, which may be the marks before it.
    concurrency: request.action === 'mark success' && readsItself(dag.graph.spec) ? 1 : WRITTEN_AT_ONCE,
  });
  const done = next === undefined ? request.total : request.done + seen;
  function noted(state: DagState, leftUntil: number): DagState {
    const requests = state.requests?.flatMap((one) => {
      if (one.turn !== request.turn || one.done >= done) return one;
      return next === undefined ? [] : { ...one, next, done, leftUntil };
    });
    return { ...state, requests: requests?.length ? requests : undefined };
  }
  return { touched: applied.filter((one) => one !== undefined), done, noted };
}

/** Applies the stored requests up to a turn to one run, in order. Resolves to what the last of them touched. */
export async function applyRequests(
  engine: Engine,
  dag: KnownDag,
  target: Target,
  turn: number,
): Promise<Touched | undefined> {
  let touched: Touched | undefined;
  for (const stored of dag.state.requests ?? []) {
    if (stored.turn > turn || !isAheadOf(stored, target.run, undefined)) continue;
    const effect = await effectOf(engine, dag, stored);
    touched = undefined;
    const apply = async (draft: Draft): Promise<boolean> => {
      const { run, graph } = draft;
      if (!isAheadOf(stored, run.id, run)) return false;
      const touch = await effect.touch(draft);
      touched = touch.tasks.length > 0 ? { ...touch, target, label: labelOf(run, graph) } : undefined;
      run.asked.turn = stored.turn;
      run.notes = withNotes(run, stored.note);
      if (stored.action !== 'cancel') run.request = { ...effect.request, conf: run.request.conf };
      return touched !== undefined;
    };
    await changeRun(engine, { dag: dag.state.id, run: target.run }, { ...effect.start(target), apply });
  }
  return touched;
}
