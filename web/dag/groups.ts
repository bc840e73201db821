/** The groups that a task is in, the outermost first. Each is a dotted prefix of its id, with the last dot. */
export function groupsOf(id: string): string[] {
  const parts = id.split('.');
  return parts.includes('')
    ? []
    : parts.slice(1).map((_, depth) => `${parts.slice(0, depth + 1).join('.')}.`);
}
