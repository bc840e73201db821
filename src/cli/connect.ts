/** What a command talks to: the state folder, or a server named by --url. */
import { type Operations, operationsOn } from '../api/operations.ts';
import type { RunRef } from '../core/run/run.ts';
import { requireConfig } from '../local/code.ts';
import type { Workspace } from '../local/workspace.ts';
import { type LocalDags, localDags } from './find-dag.ts';
import type { Invocation } from './invocation.ts';

export interface Local extends Workspace {
  dags: LocalDags;
}

export interface Connection {
  operations: Operations;
  /** Whether some engine is working on a run. A server always is. */
  isServed: (run: RunRef) => boolean;
  /** Absent with --url. */
  local?: Local;
}

export async function connect(invocation: Invocation): Promise<Connection> {
  if (invocation.url !== undefined) {
    const { remoteOperations } = await import('../api/client.ts');
    const sign = async (request: Request): Promise<Request> =>
      (await import('../aws/sign-request.ts')).signRequest(request);
    const token = process.env.MILLRACE_TOKEN?.trim() || undefined;
    return { operations: remoteOperations(invocation.url, { token, sign }), isServed: () => true };
  }
  const workspace = await invocation.workspace();
  const dags = localDags(workspace.engine, invocation.paths.dags, () => invocation.code());
  return {
    operations: operationsOn(workspace.engine, dags),
    isServed: (run) => workspace.presence.isServed(run),
    local: { ...workspace, dags },
  };
}

/** For a command that needs the project's config, which a server has already. */
export async function connectWithConfig(invocation: Invocation): Promise<Connection> {
  const connection = await connect(invocation);
  if (connection.local) connection.local.engine.settings = (await requireConfig(invocation.code())).settings;
  return connection;
}
