/** What a server knows of the project's files: each DAG's source, and what did not load. */
import { existsSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { InputError, NotFoundError } from '../core/base/errors.ts';
import { clip } from '../core/base/words.ts';
import { PAGE_CHARACTERS } from '../engine/store/page.ts';
import type { FileMistake } from '../replies/dags.ts';

const FILES_LISTED = 500;
const MISTAKES_OF_DAG = 3;
const MISTAKE_CHARACTERS = 2_000;

/** A DAG's own file, and what that imports. */
export interface DagFiles {
  file: string;
  inputs: readonly string[];
  /** Why it no longer loads, while its last good version stays. */
  mistakes?: readonly FileMistake[];
}

export interface ProjectFiles {
  root: string;
  dags: ReadonlyMap<string, DagFiles>;
  mistakes: readonly FileMistake[];
}

export interface SourceView {
  /** The DAG's own file comes first. */
  files: string[];
  file: string;
  text: string;
  /** The file is longer than `text`. */
  cut: boolean;
}

export const noFiles: ProjectFiles = { root: '', dags: new Map(), mistakes: [] };

export function shownMistake({ file, line, dag, task, message }: FileMistake): FileMistake {
  return { file, line, dag, task, message: clip(message, MISTAKE_CHARACTERS) };
}

/** The first few. */
export function mistakesOf({ dags }: ProjectFiles, dag: string): FileMistake[] | undefined {
  return dags.get(dag)?.mistakes?.slice(0, MISTAKES_OF_DAG).map(shownMistake);
}

/** Whoever asks for work means the code that they have just saved, and not the last version that loaded. */
export function requireLoaded(project: ProjectFiles, dag: string): void {
  const [mistake] = mistakesOf(project, dag) ?? [];
  if (!mistake) return;
  const place = [mistake.file, mistake.line].filter(Boolean).join(':');
  throw new InputError(`The file of ${dag} does not load, so mend that first. ${place}: ${mistake.message}`);
}

/**
 * A DAG's files that may be shown, as paths from the root. Only the project's own code is: imported
 * data may hold credentials. Links are followed first, so that none leads to `.env` or out of the project.
 */
export function sourcesOf({ root, dags }: ProjectFiles, dag: string): string[] {
  const { file, inputs = [] } = dags.get(dag) ?? {};
  if (file === undefined) return [];
  const paths = [file, ...inputs.toSorted()]
    .map((path) => resolve(root, path))
    .filter((path) => existsSync(path))
    .map((path) => relative(realpathSync(root), realpathSync(path)))
    .filter((path) => /\.([cm]?[jt]sx?|py)$/.test(path) && !/(^|\/)(\.|node_modules\/)/.test(path));
  return [...new Set(paths)].slice(0, FILES_LISTED);
}

export async function readSource(project: ProjectFiles, dag: string, wanted?: string): Promise<SourceView> {
  const files = sourcesOf(project, dag);
  const file = wanted === undefined ? files[0] : files.find((path) => path === wanted);
  if (file === undefined) {
    throw new NotFoundError(
      wanted === undefined
        ? `The code of ${dag} is not deployed.`
        : `"${wanted}" is no source file of ${dag}.`,
    );
  }
  const text = await readFile(join(project.root, file), 'utf8');
  return { files, file, text: text.slice(0, PAGE_CHARACTERS), cut: text.length > PAGE_CHARACTERS };
}
