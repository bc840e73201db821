/** Loads Airflow's files. One server holds Airflow, and each file is imported in a fork of it, so none can harm another. */
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { mapValues } from 'es-toolkit';
import pLimit from 'p-limit';
import { InputError, messageOf } from '../../core/base/errors.ts';
import { connectionIn, variableIn, type Settings } from '../../core/graph/settings.ts';
import { MINUTE } from '../../core/time/duration.ts';
import { wanted, type DagFacts, type FileFacts, type Setting } from '../airflow/facts.ts';
import { airflowVariables } from '../airflow/jobs.ts';
import { mistakesInSource, withAdvice } from '../airflow/old-spellings.ts';
import { speaksOfDags } from '../airflow/recognize.ts';
import { askerAt, PythonRaised } from '../airflow/run-job.ts';
import { readSetting, replyWith, type SettingSources } from '../airflow/settings.ts';
import type { Mistake } from '../inspect/inspection.ts';
import { createMasker, type Masker } from '../masking/masker.ts';
import type { ForkServers, PythonPlace } from '../process/fork-servers.ts';
import { CHOOSE_PYTHON } from '../process/interpreter.ts';
import { TryEnded } from '../task/failure.ts';
import { ifAny, type Secrets } from '../try-services.ts';

/** Airflow has a shorter limit of its own, which a file can evade. */
const LOAD_LIMIT = 2 * MINUTE;

export interface AirflowPlace extends PythonPlace {
  /** The folder of the DAGs. */
  dags: string;
  settings: Settings;
  secrets: Secrets;
}

export interface AirflowFile {
  /** Absent for a file that did not load or has no DAG. */
  facts?: FileFacts;
  /** The user's files that it is made of, or has read while it loaded. */
  inputs: string[];
  mistakes: Mistake[];
}

const inTurn = pLimit(availableParallelism());

/** This spares a project that has no such file from starting Python. */
export async function mayBeAirflows(file: string): Promise<boolean> {
  return file.endsWith('.py') && speaksOfDags(await readFile(file, 'latin1').catch(() => ''));
}

export async function loadAirflowFile(
  file: string,
  servers: ForkServers,
  place: AirflowPlace,
): Promise<AirflowFile> {
  const { root, settings, secrets } = place;
  const loan = servers.lend(place);
  const masker = createMasker();
  const reads = new Map<string, Setting>();
  const dagsFolder = relative(root, place.dags) || '.';
  const remembered = <Secret extends string | undefined>(secret: Secret): Secret => (
    masker.add(secret ?? ''),
    secret
  );
  const sources: SettingSources = {
    variable: (name) => Promise.resolve(variableIn(settings, name)),
    connectionIfAny: (name) => Promise.resolve(connectionIn(settings, name)),
    secret: (name) => secrets.get(name).then(remembered),
    secretIfAny: (name) => ifAny(secrets.get(name)).then(remembered),
  };
  let unanswered: string | undefined;

  async function send({
    type,
    key,
    conn_id,
  }: {
    type: string;
    key?: string;
    conn_id?: string;
  }): Promise<string | undefined> {
    if (type === 'MaskSecret') return undefined;
    try {
      if (type !== 'GetVariable' && type !== 'GetConnection')
        throw new InputError(
          `A file may only read Variables and Connections while it loads, and this one sends ${type}.`,
        );
      const setting = { type, name: key ?? conn_id ?? '' } as const;
      reads.set(`${type} ${setting.name}`, setting);
      return JSON.stringify(replyWith(setting, await readSetting(setting, sources)));
    } catch (error) {
      unanswered = messageOf(error);
      throw error;
    }
  }

  async function load(): Promise<AirflowFile> {
    const address = await loan.address(
      { file: dagsFolder, variables: airflowVariables(dagsFolder) },
      () => undefined,
    );
    const limit = AbortSignal.timeout(LOAD_LIMIT);
    const python = askerAt(address, { send }, { signal: () => limit, print: () => undefined });
    const found = await python('facts', { ...wanted, source: file });
    if (unanswered) throw new InputError(unanswered);
    if (found.isIgnored) return { inputs: [file], mistakes: [] };
    const { dags, refusals, inputs, mail } = found;
    const own = inputs.filter((input) => input.startsWith(`${root}/`));
    const inSources = await Promise.all(
      own
        .filter((input) => input.endsWith('.py'))
        .map(async (input) => mistakesInSource(input, await readFile(input, 'utf8'))),
    );
    const mistakes = [
      ...refusals.map((message) => ({ message })),
      ...(dags.length > 0 ? inSources.flat() : []),
    ];
    const facts = {
      file: relative(root, file),
      dagsFolder,
      dags: dags.map((dag) => withoutSecrets(dag, masker)),
      reads: [...reads.values()],
      mail: mail ?? undefined,
    };
    return {
      facts: dags.length > 0 && inSources.flat().length === 0 ? facts : undefined,
      inputs: [file, ...own, join(root, 'airflow.cfg')],
      mistakes,
    };
  }

  try {
    return await inTurn(load);
  } catch (error) {
    const {
      file: at,
      line,
      message,
    } = error instanceof PythonRaised ? error.mistake : ({ message: reasonOf(error) } as Mistake);
    const mistake = {
      file: at && join(root, at),
      line,
      message: masker.text(withAdvice(unanswered ?? message)),
    };
    return { inputs: [file, ...(mistake.file ? [mistake.file] : [])], mistakes: [mistake] };
  } finally {
    loan.release();
  }
}

/** A file may put a secret that it has read into its texts, and its facts are stored with each release. */
function withoutSecrets(dag: DagFacts, masker: Masker): DagFacts {
  const masked = (text: string | null): string | null => text && masker.text(text);
  return {
    ...dag,
    description: masked(dag.description),
    doc_md: masked(dag.doc_md),
    tags: dag.tags.map((tag) => masker.text(tag)),
    params: JSON.parse(JSON.stringify(dag.params), (_, value: unknown) =>
      typeof value === 'string' ? masker.text(value) : value,
    ) as DagFacts['params'],
    user_defined_macros: dag.user_defined_macros && mapValues(dag.user_defined_macros, () => null),
    tasks: dag.tasks.map((task) => ({
      ...task,
      doc_md: masked(task.doc_md),
      templates: task.templates.map((text) => masker.text(text)),
    })),
  };
}

function reasonOf(error: unknown): string {
  if (error instanceof TryEnded && 'reason' in error.result)
    return error.result.reason.replace('the task had ended', 'the file had loaded');
  const message = messageOf(error);
  return message.includes("No module named 'airflow'")
    ? `It is an Airflow file, and the interpreter has no Airflow. Install apache-airflow 3.1 there. ${CHOOSE_PYTHON} ${message}`
    : message;
}
