import { DamageError, messageOf } from '../../core/base/errors.ts';
import { formatDuration, MINUTE } from '../../core/time/duration.ts';
import { missingCode, type Sandbox, type TryHooks, type TryRequest, type TryResult } from '../sandbox.ts';
import type { Child } from '../wire/converse.ts';
import { judgeOfExits } from '../wire/early-exit.ts';
import type { ForkAddress, PythonWish } from '../wire/python-jobs.ts';
import type { PythonLoan } from './fork-servers.ts';
import type { Pool } from './pool.ts';

/** Far longer than a file had when it was first loaded, as the machine may now be busy. */
const LOAD_LIMIT = 2 * MINUTE;
const LAST_WORDS = 16 * 1024;

export interface Bundle {
  path: string;
  version: string;
}

/** Where a try can run: the bundle that holds its code, and the processes that work in its project's folder. */
export interface Site {
  pool: Pool;
  bundle: Bundle;
  /** A folder with the release's copies of the Python files, if the project's own may have changed. */
  pinned?: string;
  /** The release's own Python, which takes the place of the config's. */
  interpreter?: string;
  /** Called once the try has ended. */
  leave?: () => void;
}

/** Gives nothing if there is no such code. An error that is the release's own fails the try. */
export type FindSite = (request: TryRequest) => Promise<Site | undefined>;

/** Runs each try in a warm child process, from the bundle that holds its DAG. */
export function processSandbox(findSite: FindSite): Sandbox {
  const resultOf = judgeOfExits();

  async function runIn(
    child: Child,
    { pool, bundle, pinned, interpreter }: Site,
    request: TryRequest,
    hooks: TryHooks,
  ): Promise<TryResult> {
    let outputTail = '';
    let loading: NodeJS.Timeout | 'done' | 'too slow' | undefined;
    const log = (text: string): void => hooks.log(text);
    let loan: PythonLoan | undefined;
    function python(wish: PythonWish): Promise<ForkAddress> {
      loan ??= pool.python.lend({ root: pool.root, pinned, interpreter: interpreter ?? request.python });
      return loan.address(wish, log);
    }
    const ended = child.run(
      { type: 'call', source: bundle.path, holds: 'dags', request },
      {
        services: { python, ...hooks.services },
        began() {
          clearTimeout(loading);
          loading = 'done';
          hooks.began();
        },
        log(text) {
          outputTail = (outputTail + text.slice(-LAST_WORDS)).slice(-LAST_WORDS);
          hooks.log(text);
        },
      },
    );
    loading ??= setTimeout(() => {
      loading = 'too slow';
      child.kill();
    }, LOAD_LIMIT);
    return ended.then((end) => {
      clearTimeout(loading);
      loan?.release();
      if (loading === 'too slow')
        return {
          kind: 'failed',
          crashed: true,
          reason: `Its file did not load in ${formatDuration(LOAD_LIMIT)}.`,
        };
      return 'result' in end ? end.result : resultOf(end.exit, outputTail);
    });
  }

  return {
    start(request, hooks) {
      let own: Child | undefined;
      let stopped: string | undefined;
      async function runAt(site: Site | undefined): Promise<TryResult> {
        if (!site) return missingCode(request);
        try {
          return await site.pool.lend(async (child): Promise<TryResult> => {
            if (stopped !== undefined) return { kind: 'lost', cause: 'stopped', reason: stopped };
            // The child may serve another try before the runner hears that this one has ended.
            return runIn((own = child), site, request, hooks).finally(() => (own = undefined));
          });
        } finally {
          site.leave?.();
        }
      }
      function withoutCode(error: unknown): TryResult {
        const reason = `Its release could not be loaded. ${messageOf(error)}`;
        hooks.log(`${reason}\n`);
        return error instanceof DamageError
          ? { kind: 'failed', crashed: true, reason }
          : { kind: 'lost', cause: 'died', reason };
      }
      return {
        result: findSite(request).then(runAt, withoutCode),
        stop(reason) {
          stopped = reason;
          own?.stop(reason);
        },
      };
    },
  };
}
