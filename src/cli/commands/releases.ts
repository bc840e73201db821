import { DEFAULT_PROJECT, projectName } from '../../core/releases/release.ts';
import type { NoteOption } from '../../engine/records/audit.ts';
import { itemsOf } from '../../engine/store/page.ts';
import { connect } from '../connect.ts';
import { describeDiff, describePlan, describeSwitch } from '../describe-plan.ts';
import { timeIn } from '../describe.ts';
import type { Invocation } from '../invocation.ts';
import { exitCodes, oneLine, table } from '../terminal.ts';

export interface ChangeOptions extends NoteOption {
  project?: string;
  dryRun?: boolean;
}

export async function releases(
  invocation: Invocation,
  { project, limit }: { project?: string; limit: number },
): Promise<number> {
  const { operations } = await connect(invocation);
  invocation.show(await itemsOf((page) => operations.listReleases({ ...page, project }), limit), (all) => {
    const rows = all.map((one) => [
      one.release,
      one.project,
      one.current ? 'current' : '',
      timeIn('UTC', one.at),
      one.commit?.replace(/^(\w{12})\w+/, '$1') ?? '',
      oneLine(one.who),
    ]);
    return rows.length > 0
      ? table(['RELEASE', 'PROJECT', 'STATE', 'MADE', 'COMMIT', 'BY'], rows)
      : 'There is no release yet.';
  });
  return exitCodes.done;
}

export async function diff(invocation: Invocation, _: object, from: string, to?: string): Promise<number> {
  const { operations } = await connect(invocation);
  invocation.show(await operations.compareReleases({ from, to }), describeDiff);
  return exitCodes.done;
}

export async function rollback(
  invocation: Invocation,
  options: ChangeOptions,
  release?: string,
): Promise<number> {
  const { project = DEFAULT_PROJECT, dryRun, note } = options;
  const plan = await (
    await connect(invocation)
  ).operations.rollback({ project: projectName(project), release, dryRun, note });
  invocation.show({ state: dryRun ? 'preview' : 'done', ...plan }, () =>
    [describePlan(plan), describeSwitch(plan, dryRun)].join('\n'),
  );
  return exitCodes.done;
}
