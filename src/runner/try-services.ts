import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { damageOf, InputError, NotFoundError } from '../core/base/errors.ts';
import { enforceLimit, limits } from '../core/base/limits.ts';
import { suggest } from '../core/base/words.ts';
import { findTask, indexNamed, listMakersOf, reach, taskAt, type Graph } from '../core/graph/graph.ts';
import type { Mail } from '../core/graph/mail.ts';
import { idIn } from '../core/graph/renames.ts';
import { connectionIn, variableIn } from '../core/graph/settings.ts';
import { stateOf, type Phase } from '../core/run/phase.ts';
import { phaseAt, type Run, type StoredIds, type TaskRef } from '../core/run/run.ts';
import type { ClusterRequest, Shortage } from '../core/spot/placement.ts';
import type { RunnerContext } from '../engine/context/engine.ts';
import { update } from '../engine/context/write.ts';
import { slugOf } from '../engine/records/logs.ts';
import { loadJson } from '../engine/records/payloads.ts';
import { runRecords } from '../engine/records/runs.ts';
import { loadGraph } from '../engine/records/specs.ts';
import { taskRecords } from '../engine/records/tasks.ts';
import { variableRecords } from '../engine/records/variables.ts';
import { NewerFormatError } from '../engine/store/format.ts';
import { parseTarget, shadowTarget, type DataStore } from './data/data-store.ts';
import type { CallSecrets } from './masking/secret-keeper.ts';
import { peekWith } from './peek/peek.ts';
import { NEVER_STORED, type Services } from './sandbox.ts';
import { newScratch, removeScratch, removeScratchOf } from './scratch.ts';
import type { TaskSetting } from './task-setting.ts';
import { writeJsonObject } from './write-json-object.ts';

export interface Secrets {
  /** Throws, saying where to put it, if there is none of that name. */
  get(name: string): Promise<string>;
  /** Those that lie in the environment, where any task can read them without asking. */
  exposed?(): [name: string, secret: string][];
}

/** For a secret that need not exist. */
export function ifAny(secret: Promise<string>): Promise<string | undefined> {
  return secret.catch((error: unknown) => {
    if (error instanceof NotFoundError) return undefined;
    throw error;
  });
}

/** What a runner lends to its tries. */
export interface Resources {
  secrets: Secrets;
  data: DataStore;
  /** The folder that holds each try's temporary files. */
  scratch: string;
}

export interface TrySetting extends Resources {
  ref: TaskRef;
  /** Absent for a callback or a connection's test, which use none of the services that need it. */
  task?: TaskSetting;
  asked: CallSecrets;
  mask: (texts: string[]) => void;
  /** Throws unless the try still owns its task. */
  confirm: () => Promise<void>;
  /** Stops the try, which then runs again and spends no retry. */
  handBack: () => void;
}

/** Removes what a task's earlier tries left behind. */
export function clearLeftovers({ data, scratch }: Resources, ref: TaskRef): void {
  data.fence(slugOf(ref));
  removeScratchOf(scratch, ref);
}

export function tryServices(
  engine: RunnerContext,
  setting: TrySetting,
): Services & { release(): void; ancestorsRead: readonly string[] } {
  const { table, blobs, settings, spot, mailer } = engine;
  const { ref, data } = setting;
  const ownTask = (): TaskSetting => {
    if (!setting.task) throw new InputError('Only a task can do this.');
    return setting.task;
  };
  const folders: string[] = [];
  /** Other than its parents. */
  const ancestorsRead: string[] = [];
  /** Those of each run that `readPhases` has read. */
  const storedIds = new Map<string, StoredIds | undefined>();

  /** A worker outlives a deploy. If it can no longer read the run, a newer one must take its task. */
  function outdated(error: unknown): never {
    if (error instanceof NewerFormatError) setting.handBack();
    throw error;
  }

  /** The phases of some tasks of the try's graph. A clear may have moved the run to another graph since the try began. */
  async function readPhases(tasks: readonly number[]): Promise<(Phase | undefined)[]> {
    const runs = new Map<string, { run: Run; graph: Graph }>();
    const phases: (Phase | undefined)[] = [];
    for (const where of tasks.map((task) => ownTask().locate(task))) {
      let found = runs.get(where.run);
      if (!found) {
        const { value: run } = (await runRecords.read(table, where).catch(outdated)) ?? {};
        if (!run) throw new Error('The run has moved on from this try.');
        storedIds.set(where.run, run.storedIds);
        runs.set(where.run, (found = { run, graph: await loadGraph(blobs, run.spec) }));
      }
      const index = indexNamed(found.graph, where.task);
      phases.push(index === undefined ? undefined : phaseAt(found.run, index));
    }
    return phases;
  }

  /** One at a time, as together they may be far more than fits in memory. */
  async function* outputsOf(
    tasks: readonly number[],
    phases: readonly (Phase | undefined)[],
  ): AsyncGenerator<string | undefined, undefined> {
    const refs = tasks
      .map((task) => ownTask().locate(task))
      .map((where) => ({ ...where, storedIds: storedIds.get(where.run) }));
    for (const [at, stored] of (await taskRecords.readMany(table, refs)).entries()) {
      // The record of a marked item may hold the output of an earlier list's.
      const isMarkedItem = phases[at] === 'markedSuccess' && refs[at]?.run !== ownTask().run.run;
      yield await loadJson(blobs, isMarkedItem ? undefined : stored?.value.output).catch((error: unknown) => {
        throw new InputError(
          `${damageOf(error).message} It is the output of "${refs[at]?.task ?? ''}": clear that task to make it again.`,
        );
      });
    }
  }

  function noteRead(id: string): void {
    const { graph, task: own } = ownTask();
    const task = findTask(graph, id);
    if (task === own || taskAt(graph, own).after.includes(task) || ancestorsRead.includes(id)) return;
    if (reach(graph, [own], 'upstream').has(task)) ancestorsRead.push(id);
  }

  async function secret(name: string): Promise<string> {
    const value = await setting.secrets.get(name);
    setting.asked.add(name, value);
    return value;
  }

  function scratch(): Promise<string> {
    const folder = newScratch(setting.scratch, ref);
    folders.push(folder);
    return Promise.resolve(folder);
  }

  return {
    ancestorsRead,

    async output(id) {
      const { graph, task: own } = ownTask();
      const task = findTask(graph, id);
      const isAncestor =
        taskAt(graph, own).after.includes(task) ||
        (task !== own && reach(graph, [own], 'upstream').has(task));
      if (!isAncestor)
        throw new InputError(`"${id}" is not upstream of "${taskAt(graph, own).id}". Add it to "after".`);
      if (taskAt(graph, task).shadow)
        throw new InputError(`"${id}" is a shadow task, so no task may read its output.`);
      noteRead(id);
      const [phase] = await readPhases([task]);
      const state = phase ? stateOf(phase) : 'no longer in the run';
      // A mark or a clear of a setup does not stop what it started, so its teardown still needs the output.
      const isRead = state === 'success' || taskAt(graph, own).teardown?.includes(task);
      const output = isRead ? (await outputsOf([task], [phase]).next()).value : undefined;
      if (output === undefined && state !== 'success')
        throw new InputError(`"${id}" has no output, as it has not succeeded: it is ${state}.`);
      return output;
    },
    idInRun(json) {
      const ids = JSON.parse(json) as string[];
      const known = ids.map((id) => idIn(ownTask().graph, id)).find((id) => ownTask().graph.indexOf.has(id));
      return Promise.resolve(known);
    },
    async inputsFile(renamed) {
      const { graph, task } = ownTask();
      const { after, map, teardown = [] } = taskAt(graph, task);
      // An item has its own entry of the list. The whole list, for each of them, would cost its length squared.
      const makers = map === undefined ? [] : listMakersOf(graph, map);
      const asked = after.filter((parent) => !taskAt(graph, parent).shadow && !makers.includes(parent));
      const phases = await readPhases(asked);
      const isRead = (_: unknown, at: number): boolean =>
        stateOf(phases[at] ?? 'none') === 'success' || teardown.includes(asked[at] ?? -1);
      const [parents, names] = [asked.filter(isRead), new Map(renamed)];
      const ids = parents.map((parent) => taskAt(graph, parent).id).map((id) => names.get(id) ?? id);
      const path = join(await scratch(), 'inputs.json');
      await writeJsonObject(path, ids, outputsOf(parents, phases.filter(isRead)));
      return path;
    },
    secret,
    secretIfAny: (name) => ifAny(secret(name)),
    mask: (texts) => Promise.resolve(setting.mask(texts)),
    connectionIfAny: (name) => Promise.resolve(connectionIn(settings, name)),
    configuredVariable: (name) => Promise.resolve(variableIn(settings, name)),
    variable: async (name) =>
      (await variableRecords.read(table, name))?.value.value ?? variableIn(settings, name),
    async setVariable(name, value) {
      const found = value && setting.asked.findIn(JSON.stringify(value), 'The Variable');
      if (found) throw new InputError(`${found} ${NEVER_STORED}`);
      enforceLimit(
        Buffer.byteLength(value ?? ''),
        limits.stateBytes,
        'bytes in the Variable',
        'Write data to a file.',
      );
      await update(engine, variableRecords, name, () => ({ value: value ?? undefined }));
    },
    peek: (kind, query) => peekWith(engine, ownTask, noteRead)(kind, query),
    sendMail(json) {
      const given = JSON.parse(json) as Mail;
      const mail = { ...given, subject: given.subject.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ') };
      const bySmtp = async (): Promise<void> =>
        (await import('./task/smtp.ts')).sendBySmtp(mail, settings, secret);
      return mailer ? mailer(mail, bySmtp) : bySmtp();
    },
    findSecret: (json, what) => Promise.resolve(setting.asked.findIn(json, what)),
    connection(name) {
      const names = Object.keys(settings.connections);
      if (names.includes(name)) return Promise.resolve(JSON.stringify(settings.connections[name]));
      return Promise.reject(
        new InputError(`The config has no connection "${name}". ${suggest(name, names)}`),
      );
    },
    rankZones: async (cluster) => JSON.stringify(await spot.rank(JSON.parse(cluster) as ClusterRequest)),
    ranShort: (place) => spot.ranShort(JSON.parse(place) as Shortage),
    scratch,
    async publish(typed, file) {
      const { graph, task } = ownTask();
      const wanted = parseTarget(typed);
      const target = taskAt(graph, task).shadow ? shadowTarget(wanted) : wanted;
      if (!existsSync(file) || !statSync(file).isFile()) {
        throw new InputError(
          `Nothing to publish at ${wanted}: write one file at the path that ctx.publish gives, and await it.`,
        );
      }
      await data.publish(target, file, { slug: slugOf(ref), confirm: setting.confirm });
      rmSync(file, { force: true });
      return target;
    },
    fetch: async (target) => data.fetch(parseTarget(target), scratch),
    release: () => folders.splice(0).forEach(removeScratch),
  };
}
