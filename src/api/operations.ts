/** All that a person can ask of Millrace, as plain JSON in and out. The CLI and HTTP both call these. */
import type { Engine } from '../engine/context/engine.ts';
import { deployedDags } from './dag-source.ts';
import { backfillOperations, type BackfillOperations } from './operations/backfills.ts';
import { checkOperations, type CheckOperations } from './operations/checks.ts';
import { dagOperations, type DagOperations } from './operations/dags.ts';
import { datasetOperations, type DatasetOperations } from './operations/datasets.ts';
import { historyOperations, type HistoryOperations } from './operations/history.ts';
import { releaseOperations, type ReleaseOperations } from './operations/releases.ts';
import { resourceOperations, type ResourceOperations } from './operations/resources.ts';
import { runOperations, type RunOperations } from './operations/runs.ts';
import { serverOperations, type ServerOperations, type Surroundings } from './operations/server.ts';
import { taskOperations, type TaskOperations } from './operations/tasks.ts';
import { noFiles } from './project-files.ts';

export type Operations = DagOperations &
  RunOperations &
  TaskOperations &
  BackfillOperations &
  DatasetOperations &
  HistoryOperations &
  ResourceOperations &
  CheckOperations &
  ReleaseOperations &
  ServerOperations;

export function operationsOn(
  engine: Engine,
  dags = deployedDags(engine),
  surroundings: Surroundings = { role: 'operator', files: noFiles },
): Operations {
  return {
    ...dagOperations(engine, dags, surroundings.files),
    ...runOperations(engine, dags),
    ...taskOperations(engine, dags),
    ...backfillOperations(engine, dags),
    ...datasetOperations(engine, dags),
    ...historyOperations(engine, dags),
    ...resourceOperations(engine, dags),
    ...checkOperations(surroundings.checks),
    ...releaseOperations(engine, surroundings.releases),
    ...serverOperations(engine, dags, surroundings),
  };
}
