/** What each function may do to the table and the bucket: the whole of it, in one place. */
import { DATA_PREFIX } from '../src/aws/layout.ts';
import { blobPrefixes as blobs, partitions } from '../src/engine/records/keys.ts';
import type { StorageAccess } from './storage.ts';

const { dags, audit } = partitions;
const [runs, tasks, waiters] = [`${partitions.runs}*`, `${partitions.tasks}*`, `${partitions.waiters}*`];

export const access = {
  scheduler: {
    readRecords: [dags, runs, tasks, waiters],
    writeRecords: [dags, runs, tasks, waiters],
    deleteRecords: [waiters],
    readDue: true,
    readObjects: [blobs.specs],
  },
  /** Task code shares this role, so it can write no DAG, run, spec, conf or audit entry. */
  runner: {
    readRecords: [runs, tasks],
    writeRecords: [tasks],
    readObjects: [blobs.specs, blobs.conf, blobs.outputs, DATA_PREFIX],
    writeObjects: [blobs.outputs, blobs.logs, DATA_PREFIX],
  },
  api: {
    readRecords: [dags, runs, tasks, audit],
    writeRecords: [dags, runs, tasks, audit],
    readObjects: [blobs.specs, blobs.conf, blobs.outputs, blobs.logs],
    writeObjects: [blobs.conf],
  },
  deployer: {
    readRecords: [dags],
    writeRecords: [dags, audit],
    readObjects: [],
    writeObjects: [blobs.specs],
  },
} satisfies Record<string, StorageAccess>;
