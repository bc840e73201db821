/** Stands in for PyPI and for uv's downloads of Python, so that the real uv runs with no network. */
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const TOOLS = fileURLToPath(new URL('../../node_modules/.cache/python-tools', import.meta.url));
const PYTHON = join(TOOLS, 'bin/python');
const LIBRARY = 'lib/python3.13';
const SHARED = ['z', 'ffi', 'bz2', 'lzma', 'mpdec', 'uuid', 'ssl', 'crypto', 'expat', 'sqlite3'];
const UNUSED = /\/(site-packages|test|idlelib|tkinter|ensurepip|pydoc_data|config-.*|_test.*|_codecs_.*)$/;
/** uv requires the first line, and replaces the prefix with the folder that it installs in. */
const SYSCONFIG =
  '# system configuration generated and used by the sysconfig module\nbuild_time_vars = {"prefix": "/install"}\n';

export const CPU = process.arch === 'arm64' ? 'aarch64' : 'x86_64';

/** Whether the tests that need uv can run. In CI they must. */
export function hasPythonTools() {
  if (process.platform === 'linux' && existsSync(PYTHON)) return true;
  const lack = 'The tests of Python layers need Linux, and the programs that .ci/python-tools installs.';
  if (process.env.CI) throw new Error(lack);
  console.warn(`${lack} They are skipped.`);
  return false;
}

/** Conda's Python, laid out as uv's downloads are. Unless it is `whole`, its library comes compiled, which saves a test seconds. */
function packInterpreter(folder, isWhole, libraries) {
  const top = join(folder, 'python');
  const copy = (path, to = path) =>
    cpSync(join(TOOLS, path), join(top, to), { recursive: true, verbatimSymlinks: true });
  copy('bin/python3.13');
  for (const name of readdirSync(join(TOOLS, 'lib')))
    if ([...SHARED, ...libraries].some((one) => name.startsWith(`lib${one}.so`))) copy(`lib/${name}`);
  cpSync(join(TOOLS, LIBRARY), join(top, LIBRARY), {
    recursive: true,
    filter: (path) =>
      !UNUSED.test(path) &&
      !path.endsWith('__pycache__') &&
      (isWhole || !path.endsWith('.py') || /\/(os|_sysconfigdata__.*)\.py$/.test(path)),
  });
  for (const name of readdirSync(join(top, LIBRARY)).filter((one) => one.startsWith('_sysconfigdata__')))
    writeFileSync(join(top, LIBRARY, name), SYSCONFIG);
  for (const path of isWhole ? [] : readdirSync(join(TOOLS, LIBRARY), { recursive: true })) {
    const [, inner, name] = /^(.*)__pycache__\/(\w+)\.cpython-313\.pyc$/.exec(path) ?? [];
    if (name && existsSync(join(top, LIBRARY, inner)))
      copy(join(LIBRARY, path), join(LIBRARY, inner, `${name}.pyc`));
  }
  const archive = join(folder, 'python.tar');
  execFileSync('tar', ['-cf', archive, '-C', folder, 'python']);
  return archive;
}

/** It does not run, as another platform's Python does not. */
function packForeignInterpreter(folder) {
  const top = join(folder, 'foreign/python');
  for (const path of ['bin', LIBRARY]) mkdirSync(join(top, path), { recursive: true });
  writeFileSync(join(top, 'bin/python3.13'), 'For another processor', { mode: 0o755 });
  writeFileSync(join(top, LIBRARY, '_sysconfigdata__linux.py'), SYSCONFIG);
  const archive = join(folder, 'foreign.tar');
  execFileSync('tar', ['-cf', archive, '-C', join(folder, 'foreign'), 'python']);
  return archive;
}

const WRITE_WHEEL = `
import json, os, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as wheel:
    for path, text in json.load(sys.stdin).items():
        wheel.writestr(path, text)
    for top in sys.argv[2:]:
        for folder, _, names in os.walk(top):
            for name in names if "__pycache__" not in folder and ".dist-info" not in folder else []:
                wheel.write(os.path.join(folder, name), os.path.relpath(os.path.join(folder, name), os.path.dirname(top)))
`;

/**
 * `runs` names the processor whose Python really runs, if one is to. `env` points uv at the mirror, and `settings` is
 * the `uv.toml` that points it at the wheels. `libraries` are further shared ones for that Python.
 */
export function openMirror(folder, { runs, isWhole = false, libraries = [] } = {}) {
  const wheels = join(folder, 'wheels');
  mkdirSync(wheels);
  const foreign = packForeignInterpreter(folder);
  const downloads = ['aarch64', 'x86_64'].map((family) => [
    `cpython-3.13.1-linux-${family}-gnu`,
    {
      ...{ name: 'cpython', major: 3, minor: 13, patch: 1, os: 'linux', libc: 'gnu', arch: { family } },
      url: pathToFileURL(family === runs ? packInterpreter(folder, isWhole, libraries) : foreign).href,
    },
  ]);
  writeFileSync(join(folder, 'downloads.json'), JSON.stringify(Object.fromEntries(downloads)));
  return {
    wheels,
    settings: `no-index = true\nfind-links = [${JSON.stringify(wheels)}]\n`,
    env: {
      PATH: [join(TOOLS, 'bin'), process.env.PATH].join(delimiter),
      MILLRACE_PYTHON: PYTHON,
      UV_OFFLINE: '1',
      UV_CACHE_DIR: join(folder, 'cache'),
      UV_PYTHON_INSTALL_DIR: join(folder, 'installed'),
      UV_PYTHON_DOWNLOADS_JSON_URL: join(folder, 'downloads.json'),
    },
    /** Gives the wheel's path. It holds `files`, and all that is in `folders`. */
    addWheel(name, { version = '1.0', tag = 'py3-none-any', requires = [], files = {}, folders = [] } = {}) {
      const [info, file] = [`${name}-${version}.dist-info`, join(wheels, `${name}-${version}-${tag}.whl`)];
      const about = [
        `Name: ${name}`,
        `Version: ${version}`,
        ...requires.map((one) => `Requires-Dist: ${one}`),
      ];
      const input = JSON.stringify({
        [`${name}/__init__.py`]: `BUILD = "${version} ${tag}"\ndef main(): print(BUILD)\n`,
        [`${info}/METADATA`]: `Metadata-Version: 2.1\n${about.join('\n')}\n`,
        [`${info}/WHEEL`]: `Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: ${tag}\n`,
        [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
        [`${info}/RECORD`]: '',
        ...files,
      });
      execFileSync(PYTHON, ['-c', WRITE_WHEEL, file, ...folders], { input });
      return file;
    },
  };
}
