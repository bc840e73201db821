/** Where things lie in an unpacked release. The project's files and `node_modules` are at its top. */

/** Millrace's own folder, which no file of a project can be in. */
export const RELEASE_FOLDER = '_millrace';
export const BUNDLES_FOLDER = `${RELEASE_FOLDER}/dags`;

export function bundlePath(version: string): string {
  return `${BUNDLES_FOLDER}/${version}.mjs`;
}

/** The layers of this kind hold the files that the console shows. */
export const SOURCES_KIND = 'sources';

/** The end of an archive's name. A stack's deployer may read only the assets that have it. */
export const ARCHIVE_EXTENSION = '.millrace';

/** The layers of this kind make up the virtual environment in `PYTHON_FOLDER`. */
export const PYTHON_KIND = 'python';
export const PYTHON_FOLDER = `${RELEASE_FOLDER}/python`;
