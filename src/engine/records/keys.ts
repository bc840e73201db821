/** Where each kind of thing is stored. Roles on AWS are granted by these names, so each kind has its own. */

export const partitions = {
  dags: 'dags',
  audit: 'audit',
  /** Each of these is a prefix. */
  runs: 'run#',
  tasks: 'task#',
  waiters: 'wait#',
} as const;

export const blobPrefixes = { specs: 'specs/', conf: 'conf/', outputs: 'outputs/', logs: 'logs/' } as const;
