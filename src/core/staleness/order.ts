/** Puts things in the order of their dependencies. */
import { itemAt } from '../base/item-at.ts';

/**
 * Groups of things, each after all that it needs. Things that need each other share a group. Groups with shorter
 * chains before them come first, and otherwise the given order holds. This is Tarjan's algorithm, with a stack of its own for long chains.
 */
export function inDependencyOrder<Thing>(
  things: readonly Thing[],
  needsOf: (thing: Thing) => Iterable<Thing>,
): Thing[][] {
  const visits = new Map<Thing, { order: number; lowest: number; level?: number }>();
  const open: Thing[] = [];
  const groups: { things: Thing[]; level: number; first: number }[] = [];
  const positions = new Map(things.map((thing, at) => [thing, at]));
  const positionOf = (thing: Thing): number => positions.get(thing) ?? 0;
  const path: {
    thing: Thing;
    visit: { order: number; lowest: number };
    needs: Iterator<Thing, unknown>;
  }[] = [];

  function enter(thing: Thing): void {
    const visit = { order: visits.size, lowest: visits.size };
    visits.set(thing, visit);
    open.push(thing);
    path.push({ thing, visit, needs: needsOf(thing)[Symbol.iterator]() });
  }

  function close(thing: Thing): void {
    const group = open.splice(open.lastIndexOf(thing)).sort((a, b) => positionOf(a) - positionOf(b));
    let level = 0;
    for (const one of group)
      for (const need of needsOf(one)) level = Math.max(level, (visits.get(need)?.level ?? -1) + 1);
    for (const one of group) Object.assign(visits.get(one) ?? {}, { level });
    groups.push({ things: group, level, first: positionOf(itemAt(group, 0)) });
  }

  for (const root of things) {
    if (!visits.has(root)) enter(root);
    for (let top; (top = path.at(-1));) {
      const { thing, visit, needs } = top;
      const { done, value: need } = needs.next();
      if (done) {
        path.pop();
        if (visit.lowest === visit.order) close(thing);
        const caller = path.at(-1)?.visit;
        if (caller) caller.lowest = Math.min(caller.lowest, visit.lowest);
        continue;
      }
      const known = visits.get(need);
      if (!known) enter(need);
      else if (known.level === undefined) visit.lowest = Math.min(visit.lowest, known.order);
    }
  }
  return groups.sort((a, b) => a.level - b.level || a.first - b.first).map((group) => group.things);
}
