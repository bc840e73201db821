/** Work of every type travels through one queue. A new type needs a definition and a handler, and no more. */
import type { Message } from './ports/queue.ts';

/** A lower tier goes first. */
export const tiers = { callback: 0, live: 1, background: 2 } as const;
export type Tier = (typeof tiers)[keyof typeof tiers];

export interface Workload<Body = unknown> {
  type: string;
  /** Old workers outlive a deploy, and must not misread newer work. */
  version: number;
  body: Body;
}

export interface WorkloadType<Body> {
  name: string;
  version: number;
  key(body: Body): string;
  tier(body: Body): Tier;
  /** Within a tier, a lower rank goes first. */
  rank(body: Body): number;
  /** On AWS it needs the worker pool. */
  onWorkers(body: Body): boolean;
}

export function workloadMessage<Body>(type: WorkloadType<Body>, body: Body): Message<Workload<Body>> {
  return {
    body: { type: type.name, version: type.version, body },
    key: `${type.name}/${type.key(body)}`,
    tier: type.tier(body),
    rank: type.rank(body),
    onWorkers: type.onWorkers(body),
  };
}

/** Lets the executor start other work while a handler only records its result. */
export type FreeSlot = () => void;

/** An executor supports the types that it has a handler for. */
export interface Handler {
  type: string;
  accepts(workload: Workload): boolean;
  handle(workload: Workload, freeSlot: FreeSlot): Promise<void>;
}

export function handlerFor<Body>(
  type: WorkloadType<Body>,
  handle: (body: Body, freeSlot: FreeSlot) => Promise<void>,
): Handler {
  return {
    type: type.name,
    accepts: (workload) => workload.type === type.name && workload.version <= type.version,
    handle: (workload, freeSlot) => handle(workload.body as Body, freeSlot),
  };
}

export async function handleWorkload(
  handlers: readonly Handler[],
  workload: Workload,
  freeSlot: FreeSlot = () => undefined,
): Promise<void> {
  const handler = handlers.find((one) => one.accepts(workload));
  if (!handler)
    throw new Error(`This executor cannot run "${workload.type}" work of version ${workload.version}.`);
  await handler.handle(workload, freeSlot);
}
