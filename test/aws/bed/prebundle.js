/** Bundles the functions ahead of the tests. Otherwise each of the first test files would, all at once. */
import { bundlePrograms } from '../../../dist/infra/packaging/bundle-programs.js';
import { openScratch } from './project.js';

const scratch = openScratch();
await bundlePrograms(() => scratch.folder()).finally(scratch.remove);
