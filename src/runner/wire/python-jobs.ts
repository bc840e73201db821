/** The jobs that Python does. `python/millrace/_runner/` is their other end. */
import type { Later } from '../../dag/context.ts';
import type { PythonFunction } from '../../dag/python-function.ts';

/** A file of users' functions, and the folder from which it may import. */
interface InFile {
  holds: 'functions' | 'airflow';
  source: string;
  folder: string;
}

/** A fork server's one job. With `only`, it imports those libraries in place of the file. */
export type DescribePython = InFile & {
  type: 'describe';
  socket: string;
  variables: Record<string, string>;
  only?: string[];
  pinned?: string;
};

/** An exception, with the innermost of the user's lines. `file` is from the source folder. */
export interface Raised {
  message: string;
  file?: string;
  line?: number | null;
}

export interface PythonDescription {
  /** The user's Python files that the import reached. */
  inputs: string[];
  /** All else that it read, and the folders of the installed packages. */
  watched: string[];
  /** What the import does that forks cannot share, as in "starts a thread". */
  unshareable: string | null;
  libraries: string[];
  failure?: Raised;
  /** Whether each function can be called with `ctx` alone. */
  functions?: Record<string, boolean>;
}

/** A fork's one job. `context` has the members of `ctx` that are data. */
export type CallPython = InFile & {
  holds: 'functions';
  type: 'call';
  name: string;
  context: object;
  limits: { bytes: number; depth: number };
};

/** `src/runner/airflow/jobs.ts` has what each of these `does`, and its answer. */
export type CallAirflow = InFile & { holds: 'airflow'; type: 'call'; does: string };

export type PythonAnswer =
  /** `truthy` is by Python's rules, under which an empty list is not. */
  | { kind: 'returned'; json?: string; truthy: boolean }
  | { kind: 'skipped' | 'refused'; reason: string }
  | ({ kind: 'later'; state?: string } & Pick<Later, 'at' | 'cause' | 'reason'>)
  | ({ kind: 'raised' } & Raised);

/** A function that a task wants, with the variables that its file must be imported under. */
export interface PythonWish extends Pick<PythonFunction, 'file'> {
  /** With none, the file is one of Airflow's, or their folder. */
  name?: string;
  variables: Record<string, string>;
  /** A server that holds libraries which many files use. This file's server is forked from it, and need not import them. */
  parent?: Pick<PythonWish, 'file' | 'variables'>;
}

/** Where a try finds the server that will fork for it. */
export interface ForkAddress extends Omit<InFile, 'holds'> {
  socket: string;
}

/** A fork's first words, and its server's last about it. A negative `status` is a signal. */
export type ForkNews = { type: 'forked'; pid: number; output: string } | { type: 'exited'; status: number };

/** Our first words to a fork. `guardMark` puts it under the guard of the process that has asked for it. */
export interface ForkOpening {
  token: string;
  mark: string;
  guardMark?: string;
}
