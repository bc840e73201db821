import { setFlagsFromString } from 'node:v8';

/**
 * Node 20 has no middle tier, and optimizes so eagerly that a short run spends a core on compiling
 * the engine. This leaves that to code which stays hot. Later versions lack the flag, and tasks are not affected.
 */
export function tuneCompiler(): void {
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');
}
