import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { build, type BuildOptions, version } from 'esbuild';

type Options = BuildOptions & { absWorkingDir: string };
/** The text of each file, by its name. */
type Outputs = Record<string, string>;

interface Kept {
  inputs: string[];
  digest: string;
  outputs: Outputs;
}

/** Builds, unless `cacheFile` holds a build with the same options from inputs whose bytes are unchanged. */
export async function keptBuild(options: Options, cacheFile: string): Promise<Outputs> {
  const kept = stillValid(options, cacheFile);
  if (kept) return kept;
  const outdir = options.absWorkingDir;
  const { outputFiles, metafile } = await build({ ...options, outdir, write: false, metafile: true });
  const outputs = Object.fromEntries(outputFiles.map(({ path, text }) => [relative(outdir, path), text]));
  const inputs = Object.keys(metafile.inputs);
  try {
    const draft = `${cacheFile}.${process.pid}`;
    mkdirSync(dirname(cacheFile), { recursive: true });
    writeFileSync(draft, JSON.stringify({ inputs, digest: digestOf(options, inputs), outputs }));
    renameSync(draft, cacheFile);
  } catch {
    // A read-only install builds every time.
  }
  return outputs;
}

function stillValid(options: Options, cacheFile: string): Outputs | undefined {
  try {
    const { inputs, digest, outputs } = JSON.parse(readFileSync(cacheFile, 'utf8')) as Kept;
    return digest === digestOf(options, inputs) ? outputs : undefined;
  } catch {
    // There is no cache, or an input is gone.
    return undefined;
  }
}

function digestOf(options: Options, inputs: readonly string[]): string {
  const hash = createHash('sha256').update(JSON.stringify([version, options]));
  for (const input of inputs) hash.update(readFileSync(resolve(options.absWorkingDir, input))).update('\0');
  return hash.digest('hex');
}
