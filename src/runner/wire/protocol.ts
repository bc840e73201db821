/**
 * What we and a process that runs users' code say to each other, in Node or in Python. Each message is one line of JSON.
 * The process does one job at a time: it describes a file, or calls code in one.
 */
import type { Inspection } from '../inspect/inspection.ts';
import type { TryRequest, TryResult } from '../sandbox.ts';
import type {
  CallAirflow,
  CallPython,
  DescribePython,
  PythonAnswer,
  PythonDescription,
} from './python-jobs.ts';

/** Each job, with its result. `holds` says how to read the file at `source`. */
type Exchange =
  | [{ type: 'describe'; source: string; holds: 'dags' | 'config' }, Inspection]
  | [{ type: 'call'; source: string; holds: 'dags'; request: TryRequest }, TryResult]
  | [DescribePython, PythonDescription]
  | [CallPython, PythonAnswer]
  | [CallAirflow, object];

export type Job = Exchange[0];
export type JobResult<J extends Job, E = Exchange> = E extends [infer Own, infer Result]
  ? J extends Own
    ? Result
    : never
  : never;

export type ToChild =
  Job | { type: 'abort'; reason: string } | { type: 'reply'; ask: number; value?: unknown; error?: string };

export type FromChild =
  /** The job's source was not yet loaded in this process, and now it is. */
  | { type: 'loaded' }
  /** The process group of the command that it has started, or none once that has ended. */
  | { type: 'command'; group?: number }
  | { type: 'ask'; ask: number; service: string; args: unknown[] }
  /** `clean` is false if the job left timers or sockets open, or started a process. */
  | { type: 'done'; result: JobResult<Job>; clean: boolean };

/** Ends a job's share of the child's output, which travels apart from these messages. */
export function endOfOutput(token: string): string {
  return `\0${token}\0`;
}
