/** What the construct and a container task must agree on. */
import { createHash } from 'node:crypto';

/** All that goes into a task definition. RunTask cannot override an image, so the stack has one for each of these. */
export interface ContainerSpec {
  image: string;
  /** In vCPUs. */
  cpu: number;
  /** In MB. */
  memory: number;
  diskGb?: number;
  architecture: 'x86_64' | 'arm64';
  /** By variable: the name of a secret. */
  secrets: Record<string, string>;
}

/** Where containers run. The construct gives it to task code in `CONTAINERS_VARIABLE`, as JSON. */
export interface ContainerHome {
  cluster: string;
  subnets: string[];
  securityGroups: string[];
  publicIp: 'ENABLED' | 'DISABLED';
  familyPrefix: string;
  logGroup: string;
}

export const CONTAINERS_VARIABLE = 'MILLRACE_CONTAINERS';
export const CONTAINER_NAME = 'main';
export const LOG_PREFIX = 'task';
/** Task code may stop only Fargate tasks that carry this tag, and so no worker. */
export const CONTAINER_TAG = 'millrace-container';

export function familyOf(prefix: string, spec: ContainerSpec): string {
  return prefix + createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 12);
}

const steps = (from: number, to: number, by: number): number[] =>
  Array.from({ length: (to - from) / by + 1 }, (_, at) => from + at * by);

/** The memory, in GB, that Fargate offers with each number of vCPUs. */
export const FARGATE_SIZES = new Map([
  [0.25, [0.5, 1, 2]],
  [0.5, steps(1, 4, 1)],
  [1, steps(2, 8, 1)],
  [2, steps(4, 16, 1)],
  [4, steps(8, 30, 1)],
  [8, steps(16, 60, 4)],
  [16, steps(32, 120, 8)],
]);
