import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startBed } from '../aws/bed/bed.js';
import { expectAllAllowed, expectNoErrors, mapTasks, runToEnd } from '../aws/helpers.js';
import { CPU, hasPythonTools, openMirror } from '../support/python-mirror.js';
import { AIRFLOW } from './support.js';

const project = {
  'millrace.config.ts': "export default { variables: { greeting: 'hello' }, workers: { cooldown: '30s' } };",
  'requirements.txt': 'installed_airflow',
  'dags/say.sh': "echo {{ var.value.greeting }} {{ ti.xcom_pull(task_ids='unlimited') }}",
  'dags/places.py': `import os
from datetime import timedelta
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, PokeReturnValue, Variable, task

GREETING = Variable.get("greeting")

def where():
    assert "/_millrace/python/base/" in os.__file__
    return "lambda" if "AWS_LAMBDA_FUNCTION_NAME" in os.environ else "workers"

@task.sensor(poke_interval=1)
def sensor(ti):
    Variable.set("checks", str(int(Variable.get("checks", 0)) + 1))
    return PokeReturnValue(Variable.get("checks") == "2", where())

with DAG("places", default_args={"execution_timeout": timedelta(minutes=5)}):
    task(where, task_id="unlimited", execution_timeout=None)() >> BashOperator(task_id="script", bash_command="say.sh")
    task(where, task_id="short")()
    task(lambda name: f"{GREETING} {name}", task_id="mapped").expand(name=["a", "b"])
    sensor()
`,
};

describe.runIf(hasPythonTools())('Airflow files on a stack', () => {
  let bed;
  beforeAll(async () => {
    bed = await startBed(undefined, { now: '2030-01-01T12:00Z' });
    const mirror = openMirror(bed.scratch.folder(), {
      runs: CPU,
      libraries: ['icui18n', 'icuuc', 'icudata', 'stdc++', 'gcc_s'],
    });
    // The mirror has no wheel of Airflow, so this one leads to the installed package.
    mirror.addWheel('installed_airflow', { files: { 'airflow.pth': dirname(AIRFLOW) } });
    const root = bed.scratch.folder({ ...project, 'uv.toml': mirror.settings });
    const { MILLRACE_PYTHON } = process.env;
    for (const [name, value] of Object.entries({ ...mirror.env, MILLRACE_PYTHON })) vi.stubEnv(name, value);
    await bed.deploy(root).finally(() => vi.unstubAllEnvs());
  }, 180_000);
  afterAll(() => bed?.close());

  test(
    'short tasks and sensors run on Lambda, and one with no timeout on the workers',
    { timeout: 180_000 },
    async () => {
      expect(mapTasks(await runToEnd(bed, 'places'), ({ output, reason }) => output ?? reason)).toEqual({
        unlimited: 'workers',
        script: 'hello workers',
        short: 'lambda',
        mapped: ['hello a', 'hello b'],
        sensor: 'lambda',
      });
      expectAllAllowed(bed);
      expectNoErrors(bed);
    },
  );
});
