/** What the construct and the jobs must agree on. A job's `needs` has one of these keys. */
import type { ContainerSpec } from '../container-spec.ts';

export interface Needs {
  container: ContainerSpec;
  stateMachine: string;
  /** A name that each run works out for itself is absent. */
  athena: { workGroup?: string; database?: string; output?: string; writes: boolean; region?: string };
  glue: { job: string; region?: string };
  emrServerless: { application: string; role?: string; region?: string };
  batch: { queue: string; definition: string; region?: string };
  lambda: { function: string; region?: string };
}

/** Where Athena puts results if a query names no place. The construct gives it to task code. */
export const ATHENA_OUTPUT_VARIABLE = 'MILLRACE_ATHENA_OUTPUT';
/** Task code may terminate only Batch jobs that carry this tag. */
export const BATCH_TAG = 'millrace-token';
