/** The console's one tie to the server's code: the types of the HTTP API. */
import type { Operations } from '../../src/api/operations.ts';

export type { ErrorBody } from '../../src/api/api-error.ts';
export type { SignInSettings } from '../../src/api/site.ts';

export type Input<Name extends keyof Operations> = Parameters<Operations[Name]>[0];
export type Output<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>;

export type Dag = Output<'getDag'>;
export type Deadline = Dag['deadlines'][number];
export type RunState = Dag['runs'][number]['state'];
export type RunHead = Omit<Dag['runs'][number], 'counts'>;
export type Graph = Output<'getGraph'>;
export type GraphTask = Graph['items'][number];
export type Grid = Output<'getGrid'>;
export type GridRun = Grid['items'][number];
export type TaskState = Grid['legend'][number];
export type Timeline = Output<'getTimeline'>;
export type TimelineTask = Timeline['items'][number];
export type Try = Output<'getTask'>['tries'][number];
export type BackfillSummary = Output<'listBackfills'>['items'][number];
export type BackfillPreview = Output<'previewBackfill'>;
export type ItemCounts = Output<'listMapped'>['items'][number]['items'];
export type Dataset = Output<'listDatasets'>['items'][number];
