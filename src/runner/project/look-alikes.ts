/** Files that look like a DAG or the config, and are not loaded as one. */
import { open } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { isZipOfDags } from '../airflow/recognize.ts';
import { isSource } from './find-files.ts';

const READ_BYTES = 64 * 1024;

/** A test is never run, and neither is a file of another kind. */
export function isLoadable(file: string): boolean {
  return isSource(file) && !/\.(d|test|spec)\.\w+$|^millrace\.config\.\w+$/i.test(basename(file));
}

/** The start of a file, or nothing if it has just been removed. */
async function startOf(file: string): Promise<string> {
  const handle = await open(file).catch(() => undefined);
  try {
    const read = await handle?.read({ buffer: Buffer.alloc(READ_BYTES) });
    return read?.buffer.toString('utf8', 0, read.bytesRead) ?? '';
  } finally {
    await handle?.close();
  }
}

export async function callsDag(file: string): Promise<boolean> {
  const text = await startOf(file);
  return /['"]millrace['"]/.test(text) && /\bdag\s*\(/.test(text);
}

/** What is wrong with a file that cannot be loaded, if it seems meant to be. */
export async function lookAlikeMistake(file: string, configFolder: string): Promise<string | undefined> {
  if (/^millrace\.config\./i.test(basename(file))) {
    return dirname(file) === configFolder
      ? undefined
      : "The config is not read here. Move it to the project's folder.";
  }
  if (file.endsWith('.zip')) {
    return (await isZipOfDags(file))
      ? "It holds Airflow's DAGs, and Millrace loads no archive. Unpack it here, and remove it."
      : undefined;
  }
  if (isSource(file)) {
    return /^export default \[?\s*dag\(/m.test(await startOf(file))
      ? 'It exports a DAG, but a file with .test, .spec or .d in its name is not loaded. Rename it.'
      : undefined;
  }
  return (await callsDag(file))
    ? 'It holds a DAG, but is not loaded. End its name in .ts or .js.'
    : undefined;
}
