/**
 * A release's Python is a virtual environment in three layers: the interpreter, the packages, and the few files that join
 * them. A runner links each of the two large ones in one step.
 */
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { once } from 'es-toolkit/function';
import { needsPython } from '../../../core/graph/needs-python.ts';
import { PYTHON_FOLDER, PYTHON_KIND } from '../../layout.ts';
import type { BuiltLayer } from '../layer-shelf.ts';
import type { LayerSource } from '../layer-source.ts';
import { ownVersion } from '../own-version.ts';
import { entriesIn, type Entry } from '../pack-layer.ts';
import { compileBytecode } from './bytecode.ts';
import { fetchInterpreter } from './fetch-interpreter.ts';
import { createEnvironment, installPackages } from './install-packages.ts';
import { pythonVersionOf } from './python-version.ts';
import { relocate } from './relocate.ts';
import { requirementsOf } from './requirements.ts';
import { uv } from './uv.ts';

const CPUS = { arm64: 'aarch64', x64: 'x86_64' };
const INTERPRETER = `${PYTHON_FOLDER}/base`;
const LIBRARIES = `${PYTHON_FOLDER}/lib`;
/** The variables by which uv chooses where packages come from, and which versions. */
const CHOICES =
  /^UV_(.*INDEX(_URL|_STRATEGY)?|FIND_LINKS|CONSTRAINT|OVERRIDE|EXCLUDE.*|RESOLUTION|PRERELEASE|TORCH_BACKEND)$/;

export async function pythonLayers(source: LayerSource): Promise<BuiltLayer[]> {
  const { root, dags, shelf } = source;
  if (!dags.some(({ spec }) => needsPython(spec))) return [];
  // Each version of uv knows one newest patch of each Python.
  const ofUv = uv(['--version'], { cwd: root, failure: 'uv does not start.' });
  const [version, requirements, cpu] = [
    pythonVersionOf(source),
    requirementsOf(root),
    CPUS[source.target.cpu],
  ];
  const choices = Object.entries(process.env)
    .filter(([name]) => CHOICES.test(name))
    .sort();
  const ofPackages = [ownVersion(), cpu, version.minor, requirements, choices];

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'millrace-python-')));
  const install = once(async (): Promise<Entry[]> => {
    const folder = join(scratch, 'packages');
    const compiler = createEnvironment(root, version, folder);
    installPackages({ root, requirements, version, cpu, folder });
    relocate(folder, `lib/python${version.minor}/site-packages`, root);
    await compileBytecode(join(folder, 'lib'), compiler);
    return entriesIn(folder, PYTHON_FOLDER);
  });
  const isLibrary = ({ path }: Entry): boolean => path.startsWith(`${LIBRARIES}/`);
  try {
    const packages = await shelf.layer({ kind: PYTHON_KIND, folder: LIBRARIES }, ofPackages, async () => [
      textEntry(`${LIBRARIES}/python${version.minor}/site-packages/.keep`, ''),
      ...(await install()).filter(isLibrary),
    ]);
    const joints = await shelf.layer({ kind: PYTHON_KIND }, [ofPackages, packages.hash], async () => [
      ...(await install()).filter((entry) => !isLibrary(entry)),
      ...jointsFor(version.minor),
    ]);
    const interpreter = await shelf.layer(
      { kind: PYTHON_KIND, folder: INTERPRETER },
      [ownVersion(), cpu, version.wanted, ofUv],
      async (into) => {
        const folder = fetchInterpreter(root, version, cpu, into);
        const compiler = createEnvironment(root, version, join(scratch, 'compiler'));
        await compileBytecode(join(folder, `lib/python${version.minor}`), compiler);
        return entriesIn(folder, INTERPRETER);
      },
    );
    return [packages, interpreter, joints];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** With no `home` in `pyvenv.cfg`, Python finds its standard library by following the link to its program. */
function jointsFor(minor: string): Entry[] {
  const link = `../base/bin/python${minor}`;
  return [
    textEntry(`${PYTHON_FOLDER}/pyvenv.cfg`, 'include-system-site-packages = false\n'),
    ...['python', 'python3', `python${minor}`].map((name) => ({
      path: `${PYTHON_FOLDER}/bin/${name}`,
      bytes: 0,
      stamp: link,
      from: { link },
    })),
  ];
}

function textEntry(path: string, text: string): Entry {
  return { path, bytes: Buffer.byteLength(text), stamp: text, from: { text } };
}
