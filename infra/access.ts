/** What each function may do to the table and the bucket: the whole of it, in one place. */
import { DATA_PREFIX } from '../src/aws/layout.ts';
import { blobPrefixes as blobs, partitions } from '../src/engine/store/keys.ts';
import type { StorageAccess } from './storage.ts';

const {
  dags,
  audit,
  events,
  actions,
  pools,
  backfills,
  deadlines,
  deadlineCursors,
  durations,
  workerPool,
  heartbeats,
  sweep,
  links,
  projects,
  releases,
} = partitions;
const prefixed = (kind: keyof typeof partitions): string => `${partitions[kind]}*`;
const [runs, tasks, runLines, signals, subscriptions, failures] = [
  prefixed('runs'),
  prefixed('tasks'),
  prefixed('runLines'),
  prefixed('signals'),
  prefixed('subscriptions'),
  prefixed('failures'),
];

/** What it takes to carry out people's requests. */
const requests: StorageAccess = {
  readRecords: [
    dags,
    runs,
    tasks,
    audit,
    signals,
    events,
    actions,
    pools,
    backfills,
    deadlines,
    durations,
    workerPool,
    heartbeats,
    failures,
    subscriptions,
    links,
    projects,
    releases,
  ],
  writeRecords: [
    links,
    projects,
    releases,
    dags,
    runs,
    tasks,
    audit,
    signals,
    actions,
    backfills,
    events,
    runLines,
    failures,
  ],
  deleteRecords: [failures, subscriptions],
  readDue: true,
  readObjects: [blobs.specs, blobs.conf, blobs.outputs, blobs.logs, blobs.releases],
  writeObjects: [blobs.conf, blobs.specs, blobs.releases],
};

export const access = {
  scheduler: {
    readRecords: [
      dags,
      runs,
      tasks,
      runLines,
      signals,
      subscriptions,
      events,
      actions,
      pools,
      backfills,
      deadlines,
      deadlineCursors,
      durations,
      workerPool,
      sweep,
      failures,
      links,
      projects,
      releases,
    ],
    writeRecords: [
      links,
      projects,
      releases,
      sweep,
      failures,
      dags,
      runs,
      tasks,
      runLines,
      subscriptions,
      events,
      actions,
      pools,
      backfills,
      deadlines,
      deadlineCursors,
      durations,
    ],
    deleteRecords: [runLines, subscriptions, failures],
    readDue: true,
    // A mapped task's list is an output, and its own output is made from those of its items.
    readObjects: [blobs.specs, blobs.conf, blobs.outputs, blobs.releases],
    // It stores the conf of a run that a trigger starts.
    writeObjects: [blobs.outputs, blobs.conf],
  },
  /** Task code shares this role, so it can write no DAG, run, spec, release, conf or audit entry. */
  runner: {
    readRecords: [dags, projects, runs, tasks, workerPool, heartbeats],
    writeRecords: [tasks, heartbeats],
    readObjects: [blobs.specs, blobs.conf, blobs.outputs, blobs.logs, blobs.releases, DATA_PREFIX],
    writeObjects: [blobs.outputs, blobs.logs, DATA_PREFIX],
  },
  api: requests,
  scaler: {
    readRecords: [workerPool, heartbeats, events, actions, backfills],
    writeRecords: [workerPool, events, actions],
    deleteRecords: [heartbeats],
    readDue: true,
    readObjects: [],
  },
  spot: { readRecords: [partitions.spot], writeRecords: [partitions.spot], readObjects: [] },
  /** A backfill's driver can write no DAG, and so cannot move a schedule. It reads what `why` does, to explain a failure. */
  driver: {
    readRecords: [
      dags,
      runs,
      tasks,
      signals,
      events,
      actions,
      pools,
      backfills,
      workerPool,
      heartbeats,
      subscriptions,
      links,
    ],
    writeRecords: [subscriptions, runs, tasks, events, actions, backfills, failures],
    deleteRecords: [failures, subscriptions],
    readDue: true,
    readObjects: [blobs.specs, blobs.conf],
  },
  /** It cancels all work when the stack is deleted. */
  deployer: { ...requests, writeObjects: [blobs.specs, blobs.releases] },
} satisfies Record<string, StorageAccess>;

/** The scheduler gets this too, if the config has a `retention`. It can delete no audit entry and no published data. */
export const sweepAccess: StorageAccess = {
  readRecords: [],
  writeRecords: [],
  deleteRecords: [runs, tasks, signals, events, actions, backfills, deadlines, releases],
  readObjects: [],
  deleteObjects: [blobs.logs, blobs.outputs, blobs.plans, blobs.releases],
};
