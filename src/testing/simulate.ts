import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Steering } from '../core/backfills/steer.ts';
import { InputError } from '../core/base/errors.ts';
import type { MillraceEvent } from '../core/graph/events.ts';
import type { Mail } from '../core/graph/mail.ts';
import { parseMoment, spanOf } from '../core/time/moment.ts';
import { isoOf } from '../core/time/zone.ts';
import type { Config } from '../dag/config.ts';
import type { Dag } from '../dag/definition.ts';
import { cancel, clear, mark, type AmendOptions, type CancelOptions } from '../engine/commands/amend.ts';
import { wholeAmendment } from '../engine/commands/amendment.ts';
import {
  confirmBackfill,
  confirmRefresh,
  steerBackfill,
  type SteerOptions,
} from '../engine/commands/backfills.ts';
import { setPaused } from '../engine/commands/deploy.ts';
import { findRollback, makeCurrent, rollBack } from '../engine/commands/releases.ts';
import { signal, type SignalOptions } from '../engine/commands/signal.ts';
import { touch, type TouchOptions } from '../engine/commands/touch.ts';
import { trigger, type TriggerOptions } from '../engine/commands/trigger.ts';
import { saveRelease } from '../engine/effects/keep-release.ts';
import type { SpotMarket } from '../engine/ports/spot.ts';
import type { BackfillOptions } from '../engine/queries/backfill-plan.ts';
import { previewBackfill } from '../engine/queries/backfill-preview.ts';
import { listBackfills, viewBackfill } from '../engine/queries/backfill-view.ts';
import { listFailed, viewDag } from '../engine/queries/dag-view.ts';
import { listDatasets } from '../engine/queries/datasets.ts';
import { listEvents } from '../engine/queries/list-events.ts';
import { previewRefresh, type RefreshOptions } from '../engine/queries/refresh-preview.ts';
import { compareReleases } from '../engine/queries/release-diff.ts';
import { listReleases } from '../engine/queries/releases.ts';
import { viewRun } from '../engine/queries/run-view.ts';
import { viewShadows } from '../engine/queries/shadows.ts';
import { listStale } from '../engine/queries/stale.ts';
import { why, type WhyQuery } from '../engine/queries/why.ts';
import { knownDags, readDag } from '../engine/reads/known-dag.ts';
import type { NoteOption } from '../engine/records/audit.ts';
import { readBackfill } from '../engine/records/backfills.ts';
import { runsOf } from '../engine/records/runs.ts';
import { saveGraph } from '../engine/records/specs.ts';
import type { StaleSelection } from '../engine/staleness/select-stale.ts';
import { itemsOf } from '../engine/store/page.ts';
import type { BackfillPreview, BackfillView } from '../replies/backfills.ts';
import type { DagView } from '../replies/dags.ts';
import type { DatasetTouch, DatasetView, StaleResult } from '../replies/datasets.ts';
import type { Amendment, RunSummary } from '../replies/parts.ts';
import type { ReleaseDiff, ReleaseView } from '../replies/releases.ts';
import type { Explanation, RunView, Signalled, Triggered } from '../replies/runs.ts';
import type { ShadowView } from '../replies/tasks.ts';
import { checked } from './check-options.ts';
import { prepareCode, releaseOfCode, requireStubbedTasks, type Stubs, type TestCode } from './test-code.ts';
import { withPythonChecked } from './test-python.ts';
import { virtualEngine } from './virtual-engine.ts';

export interface SimulateOptions {
  /** Where the virtual clock starts. A time with no offset is in UTC. Default: the real time. */
  now?: string | Date;
  config?: Config;
  stubs?: Stubs;
  /** What `ctx.spot` ranks. Default: prices cannot be had. */
  spotMarket?: SpotMarket;
  secrets?: Readonly<Record<string, string>>;
  /** Tasks at once. Default: no limit. */
  slots?: number;
  /** The data root. Default: a temporary folder, removed when the process exits. */
  data?: string;
}

/** The real engine on a virtual clock. Requests are recorded at once, and tasks run during `until`. */
export interface Simulation {
  /** The data root. */
  readonly data: string;
  now(): Date;
  /** Does all that is due up to and including a time. A bare date is its first moment, in UTC. */
  until(time: string | Date): Promise<void>;
  /** Oldest first. */
  runs(dag: string): Promise<RunView[]>;
  /** Makes these DAGs the current release. Runs at work go on with their own. */
  deploy(dags: readonly Dag[]): Promise<void>;
  /** Oldest first. */
  releases(): Promise<ReleaseView[]>;
  /** How the DAGs of a release differ from those of an older one. The newer is by default the current one. */
  diff(from: string, to?: string): Promise<ReleaseDiff>;
  /** Makes an earlier release current, by default the one before. */
  rollback(release?: string, options?: NoteOption): Promise<void>;
  pause(dag: string, options?: NoteOption): Promise<void>;
  resume(dag: string, options?: NoteOption): Promise<void>;
  trigger(dag: string, options?: TriggerOptions): Promise<Triggered>;
  clear(dag: string, options: AmendOptions): Promise<Amendment>;
  mark(
    dag: string,
    state: 'success' | 'failed' | 'skipped',
    options: Omit<AmendOptions, 'sameCode'>,
  ): Promise<Amendment>;
  cancel(dag: string, options: CancelOptions): Promise<Amendment>;
  /** Oldest first. */
  events(): Promise<MillraceEvent[]>;
  /** What `email()` would have sent, oldest first. A simulation sends none. */
  emails(): Promise<Mail[]>;
  signal(dag: string, name: string, options?: SignalOptions): Promise<Signalled>;
  /** Starts a backfill, which runs during `until`. With `dryRun`, or if it would run nothing, it is only previewed. */
  backfill(
    dag: string,
    options: BackfillOptions & { dryRun?: boolean },
  ): Promise<BackfillView | BackfillPreview>;
  /** Oldest first. */
  backfills(): Promise<BackfillView[]>;
  steer(backfill: string, action: Steering, options?: SteerOptions): Promise<BackfillView>;
  /** By name. */
  datasets(): Promise<DatasetView[]>;
  touch(dataset: string, options: TouchOptions): Promise<DatasetTouch>;
  /** In the order of their dependencies. */
  stale(selection?: StaleSelection): Promise<StaleResult[]>;
  /** Starts a refresh of what is stale, as `backfill` starts a backfill. It is listed and steered as one. */
  refresh(options?: RefreshOptions & { dryRun?: boolean }): Promise<BackfillView | BackfillPreview>;
  status(dag: string): Promise<DagView>;
  /** The runs that stand failed, oldest first. */
  failed(dag: string): Promise<RunSummary[]>;
  why(dag: string, query?: WhyQuery): Promise<Explanation>;
  shadows(dag: string): Promise<ShadowView[]>;
}

let temporaryRoot: string | undefined;

/** Nothing is made on disk until a task publishes. */
function temporaryFolder(): string {
  if (temporaryRoot === undefined) {
    const root = (temporaryRoot = join(tmpdir(), `millrace-simulation-${randomUUID()}`));
    process.on('exit', () => {
      rmSync(root, { recursive: true, force: true });
    });
  }
  return join(temporaryRoot, randomUUID());
}

function instantOf(time: string | Date): number {
  return spanOf(parseMoment(time), 'UTC').first;
}

export async function simulate(dags: readonly Dag[], options: SimulateOptions = {}): Promise<Simulation> {
  const { stubs = {}, secrets = {}, slots = Infinity } = checked('simulate', options);
  const code = prepareCode(dags, stubs, options.config);
  requireStubbedTasks(code, stubs);
  await withPythonChecked(code, secrets);
  const scratch = temporaryFolder();
  const data = resolve(options.data ?? join(scratch, 'data'));
  const codes = new Map<string | undefined, TestCode>();
  const virtual = virtualEngine({
    now: instantOf(options.now ?? new Date()),
    slots,
    secrets,
    data,
    scratch,
    settings: code.settings,
    market: options.spotMarket,
    code: (release) => codes.get(release) ?? code,
  });
  const { engine } = virtual;
  async function deployCode(next: TestCode): Promise<void> {
    const fresh = releaseOfCode(next, codes.size);
    codes.set(fresh.id, next);
    for (const graph of next.graphs) await saveGraph(engine.blobs, graph);
    await saveRelease(engine, fresh);
    await makeCurrent(engine, fresh.id, { action: 'deploy' });
  }
  await deployCode(code);

  return {
    data,
    now: () => new Date(engine.clock.now()),
    async until(typed) {
      const [time, now] = [instantOf(typed), engine.clock.now()];
      if (time < now) throw new InputError(`The clock cannot go back from ${isoOf(now)} to ${isoOf(time)}.`);
      await virtual.runUntil(time);
    },
    async runs(id) {
      const views: RunView[] = [];
      for await (const run of runsOf(engine.table, (await readDag(engine, id)).state.id))
        views.push(await viewRun(engine, run));
      return views;
    },
    deploy: async (next) =>
      deployCode(await withPythonChecked(prepareCode(next, stubs, options.config), secrets)),
    releases: async () => (await listReleases(engine, { limit: Infinity })).items.reverse(),
    diff: (from, to) => compareReleases(engine, { from, to }),
    async rollback(release, request = {}) {
      const asked = { ...checked('rollback', request), release };
      await rollBack(engine, await findRollback(engine, asked), asked);
    },
    pause: async (id, request = {}) =>
      setPaused(engine, await readDag(engine, id), true, checked('pause', request)),
    resume: async (id, request = {}) =>
      setPaused(engine, await readDag(engine, id), false, checked('resume', request)),
    trigger: async (id, request = {}) =>
      trigger(engine, await readDag(engine, id), checked('trigger', request)),
    clear: (id, request) =>
      wholeAmendment(async (cursor) =>
        clear(engine, await readDag(engine, id), { ...checked('clear', request), cursor }),
      ),
    mark: (id, state, request) =>
      wholeAmendment(async (cursor) =>
        mark(engine, await readDag(engine, id), state, { ...checked('mark', request), cursor }),
      ),
    cancel: (id, request) =>
      wholeAmendment(async (cursor) =>
        cancel(engine, await readDag(engine, id), { ...checked('cancel', request), cursor }),
      ),
    async events() {
      const views = await itemsOf((page) => listEvents(engine, page));
      return views.reverse().map((view) => view.event);
    },
    emails: () => Promise.resolve([...virtual.emails]),
    signal: async (id, name, request = {}) =>
      signal(engine, await readDag(engine, id), name, checked('signal', request)),
    async backfill(id, request) {
      const dag = await readDag(engine, id);
      const preview = await previewBackfill(engine, dag, checked('backfill', request));
      return request.dryRun || preview.taskInstances === 0
        ? preview
        : confirmBackfill(engine, dag, { ...request, token: preview.token });
    },
    async backfills() {
      const all = (await itemsOf((page) => listBackfills(engine, page))).reverse();
      return Promise.all(
        all.map(async ({ id }) => viewBackfill(engine, await readBackfill(engine.table, id))),
      );
    },
    steer: async (id, action, request = {}) => steerBackfill(engine, id, action, checked('steer', request)),
    async datasets() {
      const all = await itemsOf((page) => knownDags(engine, page));
      return itemsOf((page) => listDatasets(engine, all, page));
    },
    touch: async (dataset, request) => touch(engine, dataset, { ...checked('touch', request) }),
    stale: (query = {}) => itemsOf(({ cursor }) => listStale(engine, { ...checked('stale', query), cursor })),
    async refresh(request = {}) {
      const preview = await previewRefresh(engine, checked('refresh', request));
      return request.dryRun || preview.taskInstances === 0
        ? preview
        : confirmRefresh(engine, { ...request, token: preview.token });
    },
    status: async (id) => viewDag(engine, await readDag(engine, id), 10),
    failed: async (id) => (await listFailed(engine, await readDag(engine, id), { limit: Infinity })).items,
    why: async (id, query = {}) => why(engine, await readDag(engine, id), checked('why', query)),
    shadows: async (id) => (await viewShadows(engine, await readDag(engine, id), { limit: Infinity })).items,
  };
}
