import { setPaused } from '../../engine/requests/deploy.ts';
import { fromState } from '../find-dag.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes } from '../terminal.ts';

async function set(invocation: Invocation, id: string, paused: boolean): Promise<number> {
  const dag = await fromState(invocation, id);
  await setPaused((await invocation.workspace()).engine, dag, paused);
  invocation.show({ dag: dag.state.id, paused }, () =>
    paused ? `Paused ${dag.state.id}. Runs that have begun will finish.` : `Resumed ${dag.state.id}.`,
  );
  return exitCodes.done;
}

export function pause(invocation: Invocation, _options: unknown, id: string): Promise<number> {
  return set(invocation, id, true);
}

export function resume(invocation: Invocation, _options: unknown, id: string): Promise<number> {
  return set(invocation, id, false);
}
