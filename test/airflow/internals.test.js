import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { airflowVariables } from '../../dist/src/runner/airflow/jobs.js';
import { superviseTry } from '../../dist/src/runner/airflow/supervisor.js';
import { createProject, REPOSITORY } from '../support/project.js';

const LOOK = `
import json, sys, typing
from millrace._runner.airflow import internals, supervisor

supervisor.install(sys.argv[1])
moved = []
for name, place in internals.PLACES.items():
    try:
        internals.airflow(name)
    except (ImportError, AttributeError):
        moved.append(place)
union = typing.get_args(internals.airflow("comms").ToSupervisor)[0]
print(json.dumps({"moved": moved, "messages": [one.model_fields["type"].default for one in typing.get_args(union)]}))
`;

test('every name that we take from Airflow is in its place, and every message of a task has an answer', () => {
  const said = execFileSync(process.env.MILLRACE_PYTHON, ['-B', '-c', LOOK, createProject().path('.')], {
    env: { ...process.env, ...airflowVariables('dags'), PYTHONPATH: join(REPOSITORY, 'python') },
    encoding: 'utf8',
  });
  const { moved, messages } = JSON.parse(said.trim().split('\n').at(-1));
  expect(moved).toEqual([]);
  const { types } = superviseTry({}, {}, { instance: {} }, {}, { services: {} });
  expect(types.toSorted()).toEqual(messages.toSorted());
});
