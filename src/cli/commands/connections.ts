import { setTimeout as delay } from 'node:timers/promises';
import type { Operations } from '../../api/operations.ts';
import { InputError } from '../../core/base/errors.ts';
import { suggest } from '../../core/base/words.ts';
import { itemsOf } from '../../engine/store/page.ts';
import { requireConfig } from '../../local/code.ts';
import { startLocalEngine } from '../../local/local-engine.ts';
import type { ConnectionTest } from '../../replies/resources.ts';
import { s3OnDemand } from '../aws-on-demand.ts';
import { connectWithConfig, type Local } from '../connect.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

const POLL_MS = 250;

export async function connections(
  invocation: Invocation,
  { workers }: { workers?: boolean },
  action = 'list',
  name?: string,
): Promise<number> {
  if (action !== 'list' && action !== 'test')
    throw new InputError(`There is no "connections ${action}". ${suggest(action, ['list', 'test'])}`);
  const { operations, local } = await connectWithConfig(invocation);
  if (action === 'list') {
    invocation.show(await itemsOf(operations.listConnections), (views) => {
      const rows = views.map((view) => [view.name, view.type, view.host ?? '']);
      return rows.length > 0 ? table(['CONNECTION', 'TYPE', 'HOST'], rows) : 'The config has no connection.';
    });
    return exitCodes.done;
  }
  if (name === undefined) throw new InputError('Name the connection: millrace connections test NAME.');
  const started = await operations.testConnection({ name, onWorkers: workers });
  const test = await (local ? runHere(invocation, local, operations, started) : ended(operations, started));
  invocation.show(test, () =>
    test.state === 'success'
      ? `${test.name} works.`
      : `${test.name} does not work: ${oneLine(test.reason ?? '')}`,
  );
  return test.state === 'success' ? exitCodes.done : exitCodes.failed;
}

async function ended(operations: Operations, started: ConnectionTest): Promise<ConnectionTest> {
  let test = started;
  while (test.state === 'running')
    test = await delay(POLL_MS).then(() =>
      operations.getConnectionTest({ name: started.name, id: started.id }),
    );
  return test;
}

async function runHere(
  invocation: Invocation,
  local: Local,
  operations: Operations,
  started: ConnectionTest,
): Promise<ConnectionTest> {
  const code = invocation.code();
  let onError: (error: unknown) => void = () => undefined;
  const failed = new Promise<never>((_, reject) => (onError = reject));
  const host = startLocalEngine(local, {
    config: await requireConfig(code),
    code,
    s3: s3OnDemand,
    scope: [],
    serves: ({ kind, id }) => kind === 'action' && id === started.id,
    onAlert: () => undefined,
    onError,
  });
  return Promise.race([ended(operations, started), failed]).finally(() => host.stop());
}
