/** The program of a warm child process. It loads bundles, and runs one job at a time. */
import { writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../core/base/errors.ts';
import { systemClock } from '../../engine/adapters/system-clock.ts';
import { sleep } from '../../engine/ports/clock.ts';
import type { Services, TryRequest, TryResult } from '../sandbox.ts';
import { describeKilled, endLeftovers, isSurelyGone, LEFTOVER_PATIENCE } from '../spawn/leftovers.ts';
import type { Surroundings } from '../task/create-context.ts';
import { definitionsOf, type Definitions } from '../task/definitions.ts';
import { failureOf } from '../task/failure.ts';
import { perform } from '../task/perform.ts';
import { endOfOutput, type FromChild, type Job, type ToChild } from '../wire/protocol.ts';
import { importBundle } from './import-bundle.ts';
import { watchSpawns } from './watch-spawns.ts';

type NodeJob = Extract<Job, { holds: 'dags' | 'config' }>;

const [role, token = '', mark = ''] = process.argv.splice(2);
const sendToParent = process.send?.bind(process);
// Libraries that find a channel use it to talk to process managers.
process.send = undefined;
const send = (message: FromChild): void => void sendToParent?.(message);
const print = (text: string): void => void writeSync(1, text);

// A task that prints in a tight loop must wait for its reader, and not fill memory with what is unsent.
for (const stream of [process.stdout, process.stderr]) {
  (stream as unknown as { _handle: { setBlocking(on: boolean): void } })._handle.setBlocking(true);
}

const inspector = (): Promise<typeof import('../inspect/inspect-bundle.ts')> =>
  import('../inspect/inspect-bundle.ts');
if (role === 'inspector') void inspector();

const home = process.cwd();
const bundles = new Map<string, Definitions>();
const asks = new Map<number, (reply: Extract<ToChild, { type: 'reply' }>) => void>();
const spawns = watchSpawns();
let asksMade = 0;
let current: { job: Job; control?: AbortController } | undefined;
let idleResources: number | undefined;

const guard: Surroundings['guard'] = {
  mark,
  cover: (group) => send({ type: 'command', group }),
  isAlone: () => spawns.count() === 0,
  spawned: () => spawns.forget(1),
};

async function load(bundle: string): Promise<Definitions> {
  const code = definitionsOf(await importBundle(bundle));
  bundles.set(bundle, code);
  send({ type: 'loaded' });
  return code;
}

function servicesFor(job: Job): Services & Pick<Surroundings, 'python'> {
  const ask =
    <Value>(service: keyof Services | 'python') =>
    (...args: unknown[]): Promise<Value> =>
      new Promise((resolve, reject) => {
        if (current?.job !== job) throw new Error('The try that this context belongs to has ended.');
        asks.set(++asksMade, ({ value, error }) => {
          if (error === undefined) resolve(value as Value);
          else reject(new InputError(error));
        });
        send({ type: 'ask', ask: asksMade, service, args });
      });
  return {
    output: ask('output'),
    inputsFile: ask('inputsFile'),
    secret: ask('secret'),
    findSecret: ask('findSecret'),
    secretIfAny: ask('secretIfAny'),
    mask: ask('mask'),
    connectionIfAny: ask('connectionIfAny'),
    variable: ask('variable'),
    configuredVariable: ask('configuredVariable'),
    setVariable: ask('setVariable'),
    peek: ask<never>('peek'),
    connection: ask('connection'),
    rankZones: ask('rankZones'),
    idInRun: ask('idInRun'),
    ranShort: ask('ranShort'),
    sendMail: ask('sendMail'),
    scratch: ask('scratch'),
    publish: ask('publish'),
    fetch: ask('fetch'),
    python: ask('python'),
  };
}

async function runTry(job: Job, request: TryRequest, signal: () => AbortSignal): Promise<TryResult> {
  const code = bundles.get(job.source) ?? (await load(job.source));
  const wait = (ms: number): Promise<void> => sleep(systemClock, ms, signal());
  const services = servicesFor(job);
  const around = { services, signal, now: Date.now, sleep: wait, print, python: services.python, guard };
  const others = spawns.count();
  const result = await perform(code, request, around);
  const since = spawns.since();
  if (!since) return result;
  const offspring = { group: process.pid, mark, since };
  // A library that has lost its helper may not start another, so a child that had one is not used again.
  if (!spawns.anyRunning() && isSurelyGone(offspring)) spawns.forget(spawns.count());
  if (result.kind !== 'succeeded' || spawns.count() <= others) return result;
  spawns.dismissHelpers();
  const killed = await endLeftovers(offspring, LEFTOVER_PATIENCE, signal());
  if (killed.length === 0) return result;
  return failureOf(new InputError(`It ${describeKilled(killed)}. Await or stop what it starts.`), print);
}

async function run(job: NodeJob): Promise<void> {
  idleResources ??= process.getActiveResourcesInfo().filter((kind) => kind === 'PipeWrap').length;
  const own: NonNullable<typeof current> = (current = { job });
  const signal = (): AbortSignal => (own.control ??= new AbortController()).signal;
  const result =
    job.type === 'call'
      ? await runTry(job, job.request, signal)
      : await (await inspector()).inspectBundle(job.source, job.holds, importBundle);
  // A rejection that nobody handled surfaces here, while it can still be blamed on this job.
  await setImmediate();
  finish(result, isClean() || (await setImmediate().then(isClean)));
}

function isClean(): boolean {
  return (
    asks.size === 0 &&
    spawns.count() === 0 &&
    process.getActiveResourcesInfo().length <= (idleResources ?? 0) &&
    process.cwd() === home
  );
}

function finish(result: Extract<FromChild, { type: 'done' }>['result'], clean: boolean): void {
  if (!current) return;
  current = undefined;
  print(endOfOutput(token));
  send({ type: 'done', result, clean });
}

function crash(error: unknown): void {
  const failure = failureOf(error, print);
  if (current?.job.type === 'call') finish({ ...failure, crashed: true }, false);
  else process.exit(1);
}

process.on('uncaughtException', crash);
process.on('message', (message: ToChild) => {
  if (message.type === 'reply') {
    asks.get(message.ask)?.(message);
    asks.delete(message.ask);
  } else if (message.type === 'abort') {
    if (current) (current.control ??= new AbortController()).abort(new Error(message.reason));
  } else {
    run(message as NodeJob).catch(crash);
  }
});
