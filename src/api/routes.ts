/** Each operation's method and path. A GET reads, and takes its input from the query. A POST acts, and takes JSON. */
import type { Operations } from './operations.ts';

export interface Route {
  method: 'GET' | 'POST';
  /** Under the API's root. `{name}` is taken from the input. */
  path: string;
  summary: string;
  /** It needs the right to push, and not the role of an operator. */
  pushes?: true;
}

export const routes: Record<keyof Operations, Route> = {
  listDags: { method: 'GET', path: '/dags', summary: 'List the DAGs, by id' },
  getDag: { method: 'GET', path: '/dags/{dag}', summary: 'Show a DAG and its latest run' },
  getGraph: {
    method: 'GET',
    path: '/dags/{dag}/graph',
    summary: 'Show the tasks of a DAG and their parents',
  },
  matchTasks: {
    method: 'GET',
    path: '/dags/{dag}/matches',
    summary: 'List the tasks that a pattern matches',
  },
  checkRange: { method: 'GET', path: '/dags/{dag}/range', summary: 'Count the intervals between two dates' },
  listComing: { method: 'GET', path: '/dags/{dag}/next', summary: 'List the coming intervals' },
  pause: { method: 'POST', path: '/dags/{dag}/pause', summary: 'Start no more scheduled runs' },
  resume: { method: 'POST', path: '/dags/{dag}/resume', summary: 'Follow the schedule again' },

  listRuns: { method: 'GET', path: '/dags/{dag}/runs', summary: "List a DAG's runs, newest first" },
  listFailed: {
    method: 'GET',
    path: '/dags/{dag}/failed',
    summary: 'List the runs that stand failed, oldest first',
  },
  getRun: {
    method: 'GET',
    path: '/dags/{dag}/run',
    summary: 'Show a run, by default the latest, and a page of its tasks',
  },
  getGrid: {
    method: 'GET',
    path: '/dags/{dag}/grid',
    summary: 'List runs with the state of every task, newest first',
  },
  getCalendar: {
    method: 'GET',
    path: '/dags/{dag}/calendar',
    summary: 'Count the runs and holes of a year, by date',
  },
  getTimeline: {
    method: 'GET',
    path: '/dags/{dag}/timeline',
    summary: 'Show when each try of a run queued and worked',
  },
  why: { method: 'GET', path: '/dags/{dag}/why', summary: 'Say why a task or a run stands as it does' },
  trigger: { method: 'POST', path: '/dags/{dag}/trigger', summary: 'Ask for a run' },
  signal: { method: 'POST', path: '/dags/{dag}/signals/{name}', summary: 'Send a signal to a run' },
  cancel: { method: 'POST', path: '/dags/{dag}/cancel', summary: 'Stop the unfinished tasks of runs' },

  getTask: { method: 'GET', path: '/dags/{dag}/task', summary: "Show a task's tries in one run" },
  listMapped: {
    method: 'GET',
    path: '/dags/{dag}/mapped',
    summary: "Count the items of a run's mapped tasks",
  },
  listItems: { method: 'GET', path: '/dags/{dag}/items', summary: 'List the items of a mapped task' },
  getLog: { method: 'GET', path: '/dags/{dag}/log', summary: "Read a page of a try's log" },
  getOutput: { method: 'GET', path: '/dags/{dag}/output', summary: 'Read the output of a task' },
  getOutputText: {
    method: 'GET',
    path: '/dags/{dag}/output/text',
    summary: 'Read an output of any size, as JSON text in pieces',
  },
  getTrends: {
    method: 'GET',
    path: '/dags/{dag}/trends',
    summary: 'Show how up to eight tasks fared, run after run',
  },
  listShadows: {
    method: 'GET',
    path: '/dags/{dag}/shadows',
    summary: "List a DAG's shadow tasks and their streaks",
  },
  clear: { method: 'POST', path: '/dags/{dag}/clear', summary: 'Run tasks again' },
  mark: { method: 'POST', path: '/dags/{dag}/mark', summary: 'Record tasks as success, failed or skipped' },

  listBackfills: { method: 'GET', path: '/backfills', summary: 'List the backfills, newest first' },
  getBackfill: { method: 'GET', path: '/backfills/{id}', summary: 'Show a backfill and its progress' },
  previewBackfill: {
    method: 'POST',
    path: '/dags/{dag}/backfills/preview',
    summary: 'Say what a backfill would run',
  },
  confirmBackfill: {
    method: 'POST',
    path: '/dags/{dag}/backfills',
    summary: 'Start a backfill as it was previewed',
  },
  previewRefresh: { method: 'POST', path: '/refresh/preview', summary: 'Say what a refresh would run' },
  confirmRefresh: { method: 'POST', path: '/refresh', summary: 'Start a refresh as it was previewed' },
  steerBackfill: {
    method: 'POST',
    path: '/backfills/{id}/{action}',
    summary: 'Pause, resume, cancel, retry or resize a backfill',
  },

  listDatasets: {
    method: 'GET',
    path: '/datasets',
    summary: 'List the datasets, with their writers and readers',
  },
  touch: { method: 'POST', path: '/datasets/touch', summary: 'Record that an external dataset has changed' },
  listStale: { method: 'GET', path: '/stale', summary: 'List the stale results, in dependency order' },
  listEvents: {
    method: 'GET',
    path: '/events',
    summary: 'List events and how their callbacks fared, newest first',
  },
  getCallbackLog: { method: 'GET', path: '/callbacks/{id}/log', summary: "Read a page of a callback's log" },
  listAudit: { method: 'GET', path: '/audit', summary: 'List every change and who made it, newest first' },

  listPools: { method: 'GET', path: '/pools', summary: 'List the pools and their holders' },
  getWorkers: { method: 'GET', path: '/workers', summary: 'Show the worker pool, and why it last changed' },
  listScaling: {
    method: 'GET',
    path: '/workers/history',
    summary: 'List changes of the worker pool, newest first',
  },
  listConnections: { method: 'GET', path: '/connections', summary: 'List the connections' },
  testConnection: {
    method: 'POST',
    path: '/connections/{name}/tests',
    summary: 'Start a test of a connection, on an executor',
  },
  getConnectionTest: {
    method: 'GET',
    path: '/connections/{name}/tests/{id}',
    summary: "Show a connection's test",
  },
  rankZones: { method: 'GET', path: '/zones', summary: "Rank zones by a cluster's spot price" },
  getSavings: {
    method: 'GET',
    path: '/dags/{dag}/savings',
    summary: 'Add up what the choice of zone saved, over a page of runs',
  },

  listReleases: { method: 'GET', path: '/releases', summary: 'List the releases, newest first' },
  compareReleases: { method: 'GET', path: '/releases/diff', summary: 'Say how two releases differ' },
  getTarget: {
    method: 'GET',
    path: '/target',
    summary: 'Say what a release for this stack must be built for',
  },
  findUploads: {
    method: 'POST',
    path: '/projects/{project}/uploads',
    summary: 'Say which parts of a release are missing, and where to put them',
    pushes: true,
  },
  push: {
    method: 'POST',
    path: '/projects/{project}/push',
    summary: 'Make an uploaded release current',
    pushes: true,
  },
  rollback: {
    method: 'POST',
    path: '/projects/{project}/rollback',
    summary: 'Make an earlier release current',
    pushes: true,
  },

  checkStack: { method: 'GET', path: '/checks', summary: 'Check a deployed stack and its account' },
  getCaller: { method: 'GET', path: '/caller', summary: 'Say who is asking, and their role' },
  listMistakes: { method: 'GET', path: '/mistakes', summary: 'List what is wrong with the DAG files' },
  getCode: { method: 'GET', path: '/dags/{dag}/code', summary: 'Read a source file of a DAG' },
};

export const PATH_PARAMETER = /\{(\w+)\}/g;
