import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { press, shows, usePages } from '../browser/helpers.js';
import { createProject, tasksOf, until } from '../support/project.js';
import { AIRFLOW } from './support.js';

const open = usePages();
const HEAD = `from datetime import datetime
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, BaseOperatorLink, Variable, task
`;
const TRIGGER = `from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator as Trigger
from airflow.sdk import Asset
`;
/** Its body begins on the fifth line. */
const fileOf = (id, body, options = '') => `${HEAD}with DAG("${id}"${options}):\n    ${body}\n`;
const echo = (text, id = 't') => `BashOperator(task_id="${id}", bash_command="echo ${text}")`;

test('check says of each file that it runs, or what does not and on which line', async () => {
  const project = createProject({
    'dags/good.py': fileOf('good', echo('1')),
    'dags/old_import.py': 'from airflow import DAG\nfrom airflow.operators.dummy import DummyOperator\n',
    'dags/old_option.py': fileOf('old_option', 'pass', ', schedule_interval="@daily"'),
    'dags/old_template.py': fileOf('old_template', echo('{{ execution_date }}')),
    'dags/database.py': `${fileOf('database', echo('1'))}def count():\n    with create_session() as session: pass\n`,
    'dags/timetable.py': fileOf(
      'timetable',
      echo('1'),
      ', schedule="@continuous", max_active_runs=1, start_date=datetime(2024, 1, 1)',
    ),
    'dags/exits.py': `${HEAD}import os\nos._exit(3)\n`,
    'dags/past.py': fileOf('past', echo('1'), ', default_args={"depends_on_past": True}'),
    'dags/outlets.py': `${TRIGGER}${fileOf('outlets', 'Trigger(task_id="t", trigger_dag_id="good", outlets=[Asset("a")])')}`,
    'dags/mapped.py': `${TRIGGER}${fileOf('mapped', 'Trigger.partial(task_id="t", trigger_dag_id="good").expand(conf=[{}])')}`,
    'dags/team/helper.py': '# For the DAGs of Airflow.\nfrom . import other\n',
    'packed.py': fileOf('packed', echo('1')),
    'handler.py': 'print(1)',
    'dags/drafts/ignored.py': `${HEAD}raise ValueError\n`,
    'dags/.airflowignore': 'drafts/\n',
  });
  for (const name of ['packed', 'handler'])
    execFileSync('python3', ['-m', 'zipfile', '-c', `dags/${name}.zip`, `${name}.py`], {
      cwd: project.path('.'),
    });
  const { code, value } = await project.json('check');
  expect(code).not.toBe(0);
  expect(value.dags.map(({ dag }) => dag)).toEqual(['good']);
  const found = Object.fromEntries(
    value.mistakes.map(({ file, line, message }) => [file, `${line} ${message}`]),
  );
  expect(found).toEqual({
    'dags/old_import.py': expect.stringMatching(/^2 .*Use EmptyOperator/),
    'dags/old_option.py': expect.stringMatching(/^4 .*Write schedule= in place of schedule_interval=/),
    'dags/old_template.py': expect.stringMatching(/^5 .*"execution_date".*Use logical_date/),
    'dags/database.py': expect.stringMatching(/^7 create_session uses Airflow's database/),
    'dags/timetable.py': expect.stringMatching(/^4 .*the timetable ContinuousTimetable/),
    'dags/past.py': expect.stringMatching(/^5 depends_on_past: /),
    'dags/outlets.py': expect.stringMatching(/^7 outlets: /),
    'dags/mapped.py': expect.stringMatching(/^7 A TriggerDagRunOperator cannot be mapped/),
    'dags/team/helper.py': expect.stringMatching(/^2 .*list it in \.airflowignore/),
    'dags/packed.zip': expect.stringContaining('Unpack it'),
    'dags/exits.py': expect.stringMatching(/3/),
  });
  expect((await project.json('run', 'good')).value.state).toBe('success');
});

test('an interpreter with no Airflow, or with a version that is not tested, is named', async () => {
  const files = { 'dags/good.py': fileOf('good', echo('1')) };
  const bare = createProject(files, { MILLRACE_PYTHON: 'python3' });
  expect((await bare.json('check')).value.mistakes[0].message).toContain('the interpreter has no Airflow');
  const old = createProject(
    { ...files, 'old/airflow/__init__.py': '__version__ = "2.10.5"' },
    { PYTHONPATH: 'old' },
  );
  expect((await old.json('check')).value.mistakes[0].message).toContain(
    'This is Airflow 2.10.5, and Millrace is tested with 3.1',
  );
});

test("plugins and airflow.cfg count, and a try's templates and links are kept, without their secrets", async () => {
  const secret = 'hunter2-hunter2';
  const project = createProject({
    '.env': `AIRFLOW_VAR_API_TOKEN=${secret}\n`,
    'airflow.cfg': '[scheduler]\ncreate_cron_data_intervals = True\n',
    'plugins/ours.py': `from airflow.plugins_manager import AirflowPlugin
def shout(text): return text.upper()
class Ours(AirflowPlugin):
    name, macros = "ours", [shout]
`,
    'dags/report.py': `${HEAD}
from airflow.sdk import Param
class Link(BaseOperatorLink):
    name = "Dashboard"
    def get_link(self, operator, *, ti_key): return f"https://example.com/{ti_key.task_id}"
class Linked(BashOperator):
    operator_extra_links = [Link()]
with DAG("report", schedule="@daily", start_date=datetime(2024, 1, 1), doc_md=Variable.get("api_token"), params={"limit": Param(5, type="integer", minimum=1)}):
    Linked(task_id="t", bash_command="echo {{ var.value.api_token }}; echo {{ macros.ours.shout('to') }} {{ data_interval_end | ds }}")
`,
  });
  const { value: run } = await project.json('run', 'report', '--date', '2024-03-05');
  expect(run.tasks.t.output).toBe('TO 2024-03-06');
  const { stdout } = await project.run('logs', 'report', 't', '--date', '2024-03-05');
  expect(stdout).toContain('TO 2024-03-06');
  expect(stdout).not.toContain(secret);

  const dev = project.start('dev', '--port', '0');
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr)?.[0]);
  const page = await open(url);
  await page.goto(`/dags/report/runs/${run.run}/tasks/t?tab=templates`);
  await shows(page, 'echo ***; echo TO 2024-03-06');
  expect(await page.locator('a.outside').getAttribute('href')).toBe('https://example.com/t');
  await press(page, 'Trigger');
  await page.getByPlaceholder('Optional, as in 5').fill('0');
  await press(page.getByRole('dialog'), /Trigger|Run it again/);
  await shows(page.getByRole('dialog'), 'must be >= 1');
  const shown = await (await fetch(`${url}/api/dags/report`)).json();
  expect(shown.doc).toBe('***');
});

test('a file that is named for a library does not hide it, and listeners hear only of real tasks', async () => {
  const plugin = (hook) => `from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin
class Listener:
    @hookimpl
    def ${hook}: print(task_instance.task_id, file=open("heard", "a"), flush=True)
class Ours(AirflowPlugin):
    name, listeners = "ours", [Listener()]
`;
  const project = createProject({
    'plugins/ours.py': plugin('on_task_instance_running(self, task_instance)'),
    'include/numbers_of_ours.py': 'SOME = [1, 3]',
    'dags/yaml.py': 'raise ValueError',
    'dags/team/statistics.py': fileOf(
      'mean',
      'import statistics; from include.numbers_of_ours import SOME; task(lambda: statistics.mean(SOME), task_id="t")()',
    ),
  });
  expect((await project.json('run', 'mean')).value.tasks.t.output).toBe(2);
  expect(readFileSync(project.path('heard'), 'utf8')).toBe('t\n');
  project.write('plugins/ours.py', plugin('on_dag_run_failed(self, dag_run)'));
  expect((await project.json('check')).value.mistakes).toMatchObject([
    { file: 'plugins/ours.py', line: 5, message: expect.stringMatching(/^on_dag_run_failed: /) },
  ]);
});

test("dev follows the data that a factory reads, also outside the DAGs' folder", async () => {
  const project = createProject({
    'include/name.txt': 'first',
    'dags/factory.py': `${HEAD}from pathlib import Path\nwith DAG(Path("include/name.txt").read_text()):\n    ${echo('1')}\n`,
  });
  const dev = project.start('dev', '--port', '0');
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(dev.stdout + dev.stderr)?.[0]);
  const has = async (id) => (await fetch(`${url}/api/dags/${id}`)).ok;
  await until(() => has('first'));
  project.write('include/name.txt', 'second');
  await until(() => has('second'));
  expect((await project.json('run', 'second')).value.state).toBe('success');
});

test('a run keeps the Python that it began with, even if its file is gone', async () => {
  const source = (word) => `${HEAD}import os, time
from words import WORD
@task
def gate():
    open("began", "w").close()
    while not os.path.exists("open"): time.sleep(0.02)
@task
def say(): return "${word} " + WORD
with DAG("pinned"):
    gate() >> say()
`;
  const project = createProject({ 'dags/one.py': source('old'), 'dags/words.py': 'WORD = "words"' });
  const run = project.start('run', 'pinned', '--json');
  await until(() => project.exists('began'));
  project.remove('dags/one.py');
  project.write('dags/two.py', source('new'));
  project.write('dags/words.py', 'WORD = "terms"');
  project.write('open');
  expect(JSON.parse((await run.ended).stdout).tasks.say.output).toBe('old words');
  expect(tasksOf((await project.json('run', 'pinned')).value, 'output').say).toBe('new terms');
});

test('every example that Airflow ships loads, or is refused for a reason that the manual lists', async () => {
  const project = createProject();
  const ofProvider = join(AIRFLOW, 'providers/standard/example_dags');
  cpSync(join(AIRFLOW, 'example_dags'), project.path('dags'), { recursive: true });
  cpSync(ofProvider, project.path('dags/standard'), { recursive: true });
  const { dags, mistakes } = (await project.json('check')).value;
  const listed =
    /inlet_events|AssetWatcher|No task writes|mix "&" and "\|"|the timetable \w+|priority strategy|assigned_users|cannot import name/;
  const refused = mistakes.map(
    ({ file, message }) => `${basename(file)}: ${listed.exec(message) ?? message}`,
  );
  expect([...new Set(refused)].sort()).toEqual([
    'example_asset_alias.py: inlet_events',
    'example_asset_alias_with_no_taskflow.py: inlet_events',
    'example_asset_decorator.py: inlet_events',
    'example_asset_with_watchers.py: AssetWatcher',
    'example_assets.py: No task writes',
    'example_assets.py: mix "&" and "|"',
    'example_assets.py: the timetable AssetOrTimeSchedule',
    // Airflow 3.1 cannot import this one either.
    'example_bash_decorator.py: cannot import name',
    'example_custom_weight.py: priority strategy',
    'example_hitl_operator.py: assigned_users',
    'example_inlet_event_extra.py: inlet_events',
    'example_workday_timetable.py: the timetable AfterWorkdayTimetable',
  ]);
  // Airflow finds 78 DAGs in them, and 18 of those are refused above.
  expect(dags).toHaveLength(60);
});

test('a command about one DAG passes over unchanged files, unless no other has that DAG', async () => {
  const noting = (id, text) => `${text}open("loads", "a").write("${id}\\n")\n`;
  const project = createProject({
    'dags/main.py': noting('main', fileOf('main', echo('1'))),
    'dags/other.py': noting(
      'other',
      `${fileOf('other', echo('1'))}import os\nif os.path.exists("more"):\n  with DAG("late"): ${echo('1')}\n`,
    ),
    'dags/named.py': noting('named', fileOf('na" + "med', echo('1'))),
  });
  async function loadsOf(dag) {
    project.write('loads');
    const { code } = await project.run('trigger', dag);
    return [code, ...project.lines('loads').sort()];
  }
  expect(await loadsOf('main')).toEqual([0, 'main', 'named', 'other']);
  expect(await loadsOf('main')).toEqual([0, 'main', 'named']);
  project.write('more');
  expect(await loadsOf('late')).toEqual([0, 'main', 'named', 'other']);
});
