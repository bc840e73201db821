import { resolve } from 'node:path';
import { type Code, openCode } from '../local/code.ts';
import type { Paths, Workspace } from '../local/workspace.ts';
import { ec2OnDemand } from './aws-on-demand.ts';
import { print, printJson } from './terminal.ts';

export interface GlobalOptions {
  json?: boolean;
  dags: string;
  home: string;
  url?: string;
}

/** What one command has opened. Each part is opened when first asked for. */
export interface Invocation {
  paths: Paths;
  json: boolean;
  url: string | undefined;
  /** The options that lead another command to the same project or server, ready for a shell. */
  place: string[];
  code(): Code;
  workspace(): Promise<Workspace>;
  /** Prints a command's result: as JSON, or in words. */
  show<Result>(result: Result, inWords: (result: Result) => string): void;
  /** Aborts on Ctrl-C or SIGTERM. A second signal ends the process at once. */
  interruption(): AbortSignal;
}

export async function withInvocation(
  options: GlobalOptions,
  place: string[],
  action: (invocation: Invocation) => Promise<number>,
): Promise<number> {
  const paths = { root: process.cwd(), dags: resolve(options.dags), home: resolve(options.home) };
  const json = options.json ?? false;
  let code: Code | undefined;
  let workspace: Promise<Workspace> | undefined;
  try {
    return await action({
      paths,
      json,
      url: options.url,
      place,
      code: () => (code ??= openCode(paths)),
      workspace: () =>
        (workspace ??= import('../local/workspace.ts').then((module) =>
          module.openWorkspace(paths, ec2OnDemand),
        )),
      show(result, inWords) {
        if (json) printJson(result);
        else print(inWords(result));
      },
      interruption() {
        const control = new AbortController();
        for (const signal of ['SIGINT', 'SIGTERM']) {
          process.once(signal, () => {
            control.abort();
          });
        }
        return control.signal;
      },
    });
  } finally {
    await code?.close();
    (await workspace?.catch(() => undefined))?.close();
  }
}
