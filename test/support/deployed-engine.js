import { deploy } from '../../src/engine/commands/deploy.ts';
import { releaseOfCode, prepareCode } from '../../src/testing/test-code.ts';
import { virtualEngine } from '../../src/testing/virtual-engine.ts';

/** The real engine on a virtual clock, for tests that need more of it than `simulate` shows. */
export async function deployedEngine(dags, now, config, codeNow) {
  const code = prepareCode(dags, {}, config);
  const virtual = virtualEngine({
    now,
    slots: Infinity,
    secrets: {},
    data: 'unused',
    scratch: 'unused',
    settings: code.settings,
    code: codeNow ?? (() => code),
  });
  await deploy(virtual.engine, code.graphs, releaseOfCode(code));
  return virtual;
}

/** Deploys other graphs. The tasks' functions stay those that the engine began with. */
export function deployGraphs(engine, dags) {
  const code = prepareCode(dags, {});
  return deploy(engine, code.graphs, releaseOfCode(code));
}
