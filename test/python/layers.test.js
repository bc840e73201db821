import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { graphFor } from '../../dist/src/engine/records/specs.js';
import { callNeedsPython, needsPython } from '../../dist/src/core/graph/needs-python.js';
import { openShelf } from '../../dist/src/releases/build/layer-shelf.js';
import { pythonLayers } from '../../dist/src/releases/build/python/python-layers.js';
import { relocate } from '../../dist/src/releases/build/python/relocate.js';
import { requirementsOf } from '../../dist/src/releases/build/python/requirements.js';
import { createProject } from '../support/project.js';
import { hasPythonTools, openMirror } from '../support/python-mirror.js';

const PACKAGES = '_millrace/python/lib/python3.13/site-packages';
const pyproject = (name, needs, more = '') =>
  `[project]\nname = "${name}"\nversion = "1"\nrequires-python = ">=3.13"\ndependencies = ${JSON.stringify(needs)}\n${more}`;
const PACKAGED = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n';

const layersOf = (project, { cpu = 'x64', python = true, inside = '.' } = {}) =>
  pythonLayers({
    root: project.path(inside),
    dags: [{ spec: { tasks: [{ python }] } }],
    settings: {},
    target: { cpu },
    shelf: openShelf(project.path('.shelf')),
  });
const tar = (...args) => execFileSync('tar', args, { encoding: 'utf8' });
const fileIn = ([{ archive }], path) => tar('-xOf', archive, `${PACKAGES}/${path}`);
const packagesIn = ([{ archive }]) => tar('-tf', archive).match(/[^/]+(?=\.dist-info\/METADATA)/g) ?? [];

test("a callback needs Python only if all of its DAG's code is Python", () => {
  const tasks = [
    { id: 'py', renamedFrom: ['old'], python: true, after: [] },
    { id: 'ts', after: [] },
  ];
  const needs = (spec) => ['py', 'old', 'ts', undefined].map((task) => callNeedsPython(graphFor(spec), task));
  expect(needs({ id: 'd', tasks })).toEqual([true, true, false, false]);
  expect(needs({ id: 'd', tasks, python: true })).toEqual([true, true, true, true]);
  expect(needsPython({ tasks: [], python: true })).toBe(true);
});

test('only a project with Python tasks needs uv, and it is told so', async () => {
  const project = createProject({ 'requirements.txt': 'pandas' });
  const { PATH } = process.env;
  process.env.PATH = project.path('.');
  onTestFinished(() => void (process.env.PATH = PATH));
  expect(await layersOf(project, { python: false })).toEqual([]);
  await expect(layersOf(project)).rejects.toThrow(/there is no uv on the PATH. Install it: https/);
});

test('the packages are installed again after a change to whatever their lists name, and to no other file', () => {
  const project = createProject({
    'requirements.txt': Buffer.from(
      '\ufeff-r lists/base list.txt  # shared\r\n--find-links=wheels\r\n-e ./lib[x]\r\n',
      'utf16le',
    ),
    'lists/base list.txt': '-c pins.txt',
    'pyproject.toml': '[tool.ruff]\nexclude = ["jobs/a.py", "jobs"]',
    'wheels/a.whl': '',
    'lib/setup.py': '',
  });
  function changes(file) {
    const before = requirementsOf(project.path('.')).stamp;
    project.write(file, 'changed');
    return requirementsOf(project.path('.')).stamp !== before;
  }
  const named = ['lists/pins.txt', 'wheels/a.whl', 'wheels/b.whl', 'lib/setup.py', 'uv.toml'];
  expect([...named, 'jobs/a.py', 'jobs/a.py', 'lib/b.py'].filter(changes)).toEqual(named);
});

test("Poetry's own list is refused, and not passed over", () => {
  const project = createProject({ 'pyproject.toml': '[tool.poetry.dependencies]\npandas = "*"' });
  expect(() => requirementsOf(project.path('.'))).toThrow(/Export them to requirements.txt/);
});

test("setuptools' finder of an editable package leads into the release", () => {
  const project = createProject();
  const root = project.path('.');
  const files = {
    'finder.py': `MAPPING = {'own': '${root}/own'}`,
    'own-1.dist-info/RECORD': 'finder.py,sha256=x,1',
    'own-1.dist-info/WHEEL': 'Tag: py3-none-any',
    'own-1.dist-info/direct_url.json': JSON.stringify({
      url: `file://${root}`,
      dir_info: { editable: true },
    }),
  };
  for (const [path, text] of Object.entries(files)) project.write(`env/site/${path}`, text);
  relocate(project.path('env'), 'site', root);
  const program = `import sys; sys.prefix = '/release/_millrace/python'\n${project.read('env/site/finder.py')}\nprint(MAPPING['own'])`;
  expect(execFileSync('python3', ['-c', program], { encoding: 'utf8' })).toBe('/release/own\n');
});

describe.runIf(hasPythonTools())('with uv', () => {
  let folder, mirror;
  const projectOf = (files) => createProject({ 'uv.toml': mirror.settings, ...files });
  const lock = (project) =>
    execFileSync('uv', ['lock', '-q', '-p', mirror.env.MILLRACE_PYTHON], { cwd: project.path('.') });

  beforeAll(() => {
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'millrace-mirror-')));
    mirror = openMirror(folder);
    for (const [name, value] of Object.entries(mirror.env)) vi.stubEnv(name, value);
    mirror.addWheel('plain', { requires: ['native'], files: { 'plain/template.py': '{% no Python %}' } });
    for (const platform of ['manylinux_2_28_x86_64', 'manylinux_2_28_aarch64', 'manylinux_2_39_x86_64'])
      mirror.addWheel('native', { tag: `cp313-cp313-${platform}` });
    mirror.addWheel('maconly', { tag: 'cp313-cp313-macosx_11_0_arm64' });
    mirror.addWheel('wrapper', { requires: ['sourceonly'] });
    mkdirSync(join(folder, 'sourceonly-1.0'));
    writeFileSync(
      join(folder, 'sourceonly-1.0/pyproject.toml'),
      pyproject('sourceonly', []).replace('"1"', '"1.0"'),
    );
    tar('-czf', join(mirror.wheels, 'sourceonly-1.0.tar.gz'), '-C', folder, 'sourceonly-1.0');
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });

  test("the wheels and the interpreter are the target's, and another machine's build has the same bytes", async () => {
    const files = { 'requirements.txt': 'plain' };
    const layers = await layersOf(projectOf(files));
    expect(fileIn(layers, 'native/__init__.py')).toContain('manylinux_2_28_x86_64');
    expect(tar('-tf', layers[0].archive)).toContain('plain/__pycache__/__init__.cpython-313.pyc');
    const hashes = (some) => some.map(({ hash }) => hash);
    vi.stubEnv('UV_CACHE_DIR', join(folder, 'other cache'));
    expect(hashes(await layersOf(projectOf(files)))).toEqual(hashes(layers));
    expect(fileIn(await layersOf(projectOf(files), { cpu: 'arm64' }), 'native/__init__.py')).toContain(
      'aarch64',
    );
  });

  test('a project with no requirements gets an interpreter, of the version that it pins', async () => {
    const project = projectOf({ 'pyproject.toml': '[tool.ruff]' });
    const layers = await layersOf(project);
    expect(packagesIn(layers)).toEqual([]);
    expect(tar('-tf', layers[1].archive)).toContain('base/bin/python3.13');
    project.write('.python-version', '# Pinned\r\n3.13.99\r\n');
    await expect(layersOf(project)).rejects.toThrow(/Python 3.13.99 could not be fetched/);
  });

  test("a lock's versions hold, with no development group, and a lock that is out of date is refused", async () => {
    mirror.addWheel('moving');
    const project = projectOf({
      'pyproject.toml': pyproject('own', ['moving'], '[dependency-groups]\ndev = ["maconly"]'),
    });
    lock(project);
    mirror.addWheel('moving', { version: '2.0' });
    expect(packagesIn(await layersOf(project))).toEqual(['moving-1.0']);
    project.write('pyproject.toml', pyproject('own', ['moving', 'plain']));
    await expect(layersOf(project)).rejects.toThrow(/run `uv lock`/);
    project.remove('uv.lock');
    expect(packagesIn(await layersOf(project))).toEqual(['moving-2.0', 'native-1.0', 'plain-1.0']);
  });

  test.each([
    ['maconly', 'maconly'],
    ['wrapper', 'sourceonly'],
  ])('%s is refused, as %s has no wheel', async (wanted, named) => {
    const refusal = new RegExp(`Each needs a wheel for Python 3.13 on Linux \\(x86_64\\).*${named}`, 's');
    const project = projectOf({ 'pyproject.toml': pyproject('own', [wanted]) });
    await expect(layersOf(project)).rejects.toThrow(refusal);
    lock(project);
    await expect(layersOf(project)).rejects.toThrow(refusal);
  });

  test("a lock's local packages are pointers into the release, or wheels, and one outside the project is refused", async () => {
    const sources = (lib) =>
      `${PACKAGED}[tool.uv.sources]\nlib = { path = "${lib}" }\nkept = { path = "kept-1.0-py3-none-any.whl" }`;
    const library = (at) => ({
      [`${at}/pyproject.toml`]: pyproject('lib', [], PACKAGED),
      [`${at}/src/lib/__init__.py`]: '',
    });
    const project = projectOf({
      'pyproject.toml': pyproject('own', ['lib', 'kept'], sources('my lib')),
      'src/own/__init__.py': '',
      'kept-1.0-py3-none-any.whl': readFileSync(mirror.addWheel('kept')),
      ...library('my lib'),
      ...library('../outside'),
    });
    lock(project);
    const layers = await layersOf(project);
    expect(packagesIn(layers)).toEqual(['kept-1.0', 'lib-1', 'own-1']);
    expect(join(PACKAGES, fileIn(layers, 'lib.pth').trim())).toBe('my lib/src');
    project.write('pyproject.toml', pyproject('own', ['lib', 'kept'], sources('../outside')));
    lock(project);
    await expect(layersOf(project)).rejects.toThrow(/"lib" is installed from ..\/outside, which is outside/);
  });

  test("a member of a workspace gets its own packages, at the versions of the workspace's lock", async () => {
    mirror.addWheel('shifting');
    const project = projectOf({
      'pyproject.toml': pyproject('top', ['plain'], '[tool.uv.workspace]\nmembers = ["pipes"]'),
      'pipes/pyproject.toml': pyproject('pipes', ['shifting'], PACKAGED),
      'pipes/src/pipes/__init__.py': '',
    });
    lock(project);
    mirror.addWheel('shifting', { version: '2.0' });
    const layers = await layersOf(project, { inside: 'pipes' });
    expect(packagesIn(layers)).toEqual(['pipes-1', 'shifting-1.0']);
    expect(join(PACKAGES, fileIn(layers, 'pipes.pth').trim())).toBe('src');
  });
});
