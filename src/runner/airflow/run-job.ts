/** Has Python do jobs for one Airflow file, each in a fork of its own. */
import { formatMistake, type Mistake } from '../inspect/inspection.ts';
import type { Surroundings } from '../task/create-context.ts';
import { TryEnded } from '../task/failure.ts';
import { runInFork } from '../task/run-in-fork.ts';
import type { ForkAddress, Raised } from '../wire/python-jobs.ts';
import type { FileFacts } from './facts.ts';
import { airflowVariables, type Jobs } from './jobs.ts';
import { sendEmail, type AirflowMail } from './send-email.ts';
import { readSetting, replyWith } from './settings.ts';

/** Throws what Python has raised, as a `TryEnded` that fails the try. */
export type AskPython = <Does extends keyof Jobs>(does: Does, job: Jobs[Does][0]) => Promise<Jobs[Does][1]>;

export function askerAt(
  { socket, ...place }: ForkAddress,
  services: object,
  around: Parameters<typeof runInFork>[3],
): AskPython {
  return async (does, job) => {
    const { answer } = await runInFork(
      socket,
      { type: 'call', holds: 'airflow', does, ...place, ...job },
      services,
      around,
    );
    if ('kind' in answer && answer.kind === 'raised') throw new PythonRaised(answer as object as Raised);
    return answer;
  };
}

export class PythonRaised extends TryEnded {
  readonly mistake: Mistake;

  constructor({ message, file, line }: Raised) {
    const mistake = { message, file, line: line ?? undefined };
    super({ kind: 'failed', reason: formatMistake(mistake) });
    this.mistake = mistake;
  }
}

/** A server imports its file with nobody to ask, so it is handed what the file reads. Once that changes, a new one is started. */
export async function pythonFor(
  file: FileFacts,
  around: Surroundings,
  send: (message: { type: string }) => Promise<unknown>,
): Promise<AskPython> {
  const { services } = around;
  const sources = { ...services, variable: (name: string) => services.configuredVariable(name) };
  const replies = await Promise.all(
    file.reads.map(
      async (one) => [`${one.type} ${one.name}`, replyWith(one, await readSetting(one, sources))] as const,
    ),
  );
  const parent = { file: file.dagsFolder, variables: airflowVariables(file.dagsFolder) };
  const variables = {
    ...parent.variables,
    MILLRACE_AIRFLOW_REPLIES: JSON.stringify(Object.fromEntries(replies)),
  };
  const address = await around.python({ file: file.file, variables, parent });
  return askerAt(address, { send, email: (mail: AirflowMail) => sendEmail(services, mail) }, around);
}
