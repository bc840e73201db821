import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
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
    },
  },
});
