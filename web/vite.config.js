import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { defaultClientConditions, defineConfig } from 'vite';

/** Vite gathers the licences of scripts only. */
const fontLicence = {
  name: 'font-licence',
  generateBundle() {
    const source = readFileSync(createRequire(import.meta.url).resolve('@fontsource-variable/inter/LICENSE'));
    this.emitFile({ type: 'asset', fileName: 'font-license.txt', source });
  },
};

export default defineConfig({
  logLevel: 'warn',
  plugins: [fontLicence],
  // The Markdown parser's build for pages reads entities through innerHTML, which the console's policy forbids.
  resolve: { conditions: ['worker', ...defaultClientConditions] },
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    reportCompressedSize: false,
    // Before compression, which leaves under a third.
    chunkSizeWarningLimit: 900,
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // Libraries carry "use client", which means nothing without server components.
      checks: { moduleLevelDirective: false },
      // On a stack each file is a call of a Lambda, so all that every page needs is one.
      output: { codeSplitting: { groups: [{ name: 'console', tags: ['$initial'] }] } },
    },
  },
});
