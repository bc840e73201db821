import { escapeRegExp } from 'es-toolkit/string';
import { isOwnEntry } from './link-packages.ts';

/** Whether an Airflow file writes out this id, as a string or as the name of a function under `@dag`. */
export function spellsOut(source: string, id: string): boolean {
  const name = escapeRegExp(id);
  return new RegExp(`(["'])${name}\\1|^def ${name}\\(`, 'm').test(source);
}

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
