import { expect, test } from 'vitest';
import { leaksIn, textUnder } from '../secrets/marker.js';
import { createProject, tasksOf } from '../support/project.js';

test('a marker secret in a Variable or a Connection is in no file of the state folder, and on no terminal', async () => {
  const project = createProject({
    '.env':
      'AIRFLOW_VAR_API_TOKEN=Zq7MarkerOne\nAIRFLOW_CONN_DB=postgres://app:Zq7Marker%402@db/x?api_key=Zq7MarkerThree\n',
    'dags/spills.py': `import logging
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Asset, BaseHook, Variable, task
TOKEN = Variable.get("api_token")
print("On import", TOKEN)
def tell(context): print(BaseHook.get_connection("db").password)
with DAG("spills", description=TOKEN, tags=[TOKEN], on_failure_callback=tell):
    BashOperator(task_id="renders", bash_command="echo {{ conn.db.password }} {{ conn.db.extra_dejson.api_key }}; env; echo", doc_md=TOKEN)
    @task
    def prints():
        db = BaseHook.get_connection("db")
        logging.getLogger("own").error("%s %r", db.get_uri(), db.extra)
    @task
    def returns(): return {"key": TOKEN}
    @task
    def pushes(ti=None): ti.xcom_push("key", BaseHook.get_connection("db").password)
    @task(outlets=[Asset("a")])
    def annotates(outlet_events=None): outlet_events[Asset("a")].extra = {"key": TOKEN}
    @task(on_failure_callback=tell)
    def raises(): raise KeyError(TOKEN)
    for one in (prints, returns, pushes, annotates, raises): one()
`,
  });
  const { stdout, stderr } = await project.run('run', 'spills', '--json');
  expect(tasksOf(JSON.parse(stdout))).toMatchObject({
    renders: 'success',
    prints: 'success',
    raises: 'failed',
  });
  for (const text of [stdout + stderr, textUnder(project.path('.millrace'))]) {
    expect(text).toContain('***');
    expect(leaksIn(text)).toEqual([]);
  }
});
