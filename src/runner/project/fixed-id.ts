import { isOwnEntry } from './link-packages.ts';

/**
 * The id in a bundle of `export default dag('id', …)`. Whatever such a file reads as it loads, it can export no other
 * DAG until it is edited. The patterns follow what the bundler prints, which has no comment to mislead them.
 */
export function fixedIdOf(bundle: string): string | undefined {
  const exported = /^export \{[^}]*?^ {2}([\w$]+_default\d*) as default,?$/m.exec(bundle)?.[1];
  const calls = [...bundle.matchAll(/^var ([\w$]+) = ([\w$]+)\(\s*"([^"\\]+)",/gm)];
  const [, , callee, id] = calls.find(([, name]) => name === exported) ?? [];
  const isDag = [...bundle.matchAll(/^import \{([^}]*)\} from "([^"]+)";$/gm)].some(
    ([, names = '', from = '']) =>
      isOwnEntry(from) &&
      names.split(',').some((name) => name.trim() === (callee === 'dag' ? callee : `dag as ${callee ?? ''}`)),
  );
  return isDag ? id : undefined;
}
