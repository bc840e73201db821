/** Which tasks lie between each teardown and its setups. */
import { addTo } from '../base/add-to.ts';
import { itemAt } from '../base/item-at.ts';
import type { TaskSpec } from './spec.ts';

export interface Scopes {
  /** For each teardown, its scope: its setups, and every task between them and itself. */
  of: ReadonlyMap<number, readonly number[]>;
  /** For each task in a scope, the teardowns of those scopes. */
  teardownsOver: ReadonlyMap<number, readonly number[]>;
  /** For each task in a scope, the setups that it comes after. */
  setupsAbove: ReadonlyMap<number, readonly number[]>;
  /** For each setup, the teardowns that undo it. */
  undoers: ReadonlyMap<number, readonly number[]>;
}

type Lists = Map<number, number[]>;

export function scopesOf(tasks: readonly TaskSpec[], children: readonly number[][]): Scopes {
  const scopes = {
    of: new Map() as Lists,
    teardownsOver: new Map() as Lists,
    setupsAbove: new Map() as Lists,
    undoers: new Map() as Lists,
  };
  for (const [teardown, { teardown: setups }] of tasks.entries()) {
    if (!setups) continue;
    const above = walk(teardown, (task) => itemAt(tasks, task).after);
    const scope = new Set(setups);
    for (const setup of setups) {
      addTo(scopes.undoers, setup, teardown);
      for (const task of walk(setup, (one) => itemAt(children, one).filter((child) => above.has(child)))) {
        scope.add(task);
        addTo(scopes.setupsAbove, task, setup);
      }
    }
    scopes.of.set(teardown, [...scope]);
    for (const task of scope) addTo(scopes.teardownsOver, task, teardown);
  }
  return scopes;
}

/** All that can be reached from a task, which is not itself among them. */
function walk(from: number, next: (task: number) => readonly number[]): Set<number> {
  const found = new Set(next(from));
  for (const task of found) for (const other of next(task)) found.add(other);
  return found;
}

/**
 * Adds what must run along with some tasks: the teardown and the setups of each scope that they are in, and so on outwards.
 * A setup that `isUp` for a teardown is left as it is.
 */
export function withScopes(
  { spec, scopes }: { spec: { tasks: readonly TaskSpec[] }; scopes: Scopes },
  tasks: Iterable<number>,
  isUp: (setup: number, teardown: number) => boolean = () => false,
): Set<number> {
  const all = new Set(tasks);
  for (const task of scopes.of.size > 0 ? all : []) {
    for (const teardown of scopes.teardownsOver.get(task) ?? []) {
      all.add(teardown);
      for (const setup of itemAt(spec.tasks, teardown).teardown ?? [])
        if (!isUp(setup, teardown)) all.add(setup);
    }
  }
  return all;
}
