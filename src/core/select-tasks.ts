import { RE2JS } from 're2js';
import { allTasks, type Graph, reach, taskAt } from './graph.ts';
import { normalId } from './ids.ts';
import { InputError, messageOf } from './input-error.ts';
import { enforceLimit, limits } from './limits.ts';
import { suggest } from './words.ts';

export interface TaskSelection {
  /** An id, ids joined by commas, or else a regular expression over the whole id. Default: every task. */
  tasks?: string | readonly string[];
  upstream?: boolean;
  downstream?: boolean;
}

/** The selected tasks, parents first. It may be empty: graphs differ from run to run. */
export function selectTasks(graph: Graph, { tasks, upstream, downstream }: TaskSelection): number[] {
  if (tasks === undefined) return allTasks(graph);
  const named = patternsOf(tasks).flatMap((pattern) => matching(graph, pattern));
  const selected = new Set([
    ...(upstream ? reach(graph, named, 'upstream') : named),
    ...(downstream ? reach(graph, named, 'downstream') : []),
  ]);
  return [...selected].sort((a, b) => a - b);
}

/** Refuses a pattern that matches nothing in any of the graphs. */
export function requireMatches(graphs: readonly Graph[], { tasks = [] }: TaskSelection): void {
  for (const pattern of patternsOf(tasks)) {
    if (graphs.some((graph) => matching(graph, pattern).length > 0)) continue;
    const ids = [...new Set(graphs.flatMap((graph) => [...graph.indexOf.keys()]))];
    const glob = /(?<![.\])])\*/.test(pattern) ? ' In a regular expression, ".*" matches any text.' : '';
    throw new InputError(`No task matches "${pattern}". ${suggest(pattern, ids)}${glob}`);
  }
}

function patternsOf(tasks: string | readonly string[]): string[] {
  const bytes = Buffer.byteLength([tasks].flat().join());
  enforceLimit(
    bytes,
    limits.selectionBytes,
    'bytes of task ids and patterns',
    'Use a pattern, or split the request.',
  );
  // A comma in braces or brackets belongs to the expression, as in `t\d{1,3}`.
  return [tasks].flat().flatMap((text) => (/[{[]/.test(text) ? [text] : text.split(',')).map(normalId));
}

function matching(graph: Graph, pattern: string): number[] {
  const exact = graph.indexOf.get(pattern);
  if (exact !== undefined) return [exact];
  const expression = compile(pattern);
  return allTasks(graph).filter((task) => expression.matches(taskAt(graph, task).id));
}

/** RE2 matches in linear time, so no pattern can hang its reader. */
function compile(pattern: string): RE2JS {
  enforceLimit(pattern.length, limits.patternCharacters, 'characters in a pattern', 'Shorten it.');
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new InputError(
      `"${pattern}" is neither a task id nor a regular expression (${messageOf(error)}). ".*" matches any text.`,
    );
  }
}
