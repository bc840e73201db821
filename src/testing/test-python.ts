/** Python in a simulation. It runs for real, with the test's own folder as the project's. */
import { createForkServers, type PythonLoan } from '../runner/process/fork-servers.ts';

/** All simulations share them. They end with this process, and do not keep it from ending. */
const servers = createForkServers();

export function lendPython(interpreter: string | undefined): PythonLoan {
  return servers.lend({ root: process.cwd(), interpreter });
}
