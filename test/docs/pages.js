/** The README and the pages of docs/, taken apart. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/project.js';

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export function pageOf(path) {
  const text = readFileSync(join(REPOSITORY, path), 'utf8');
  const prose = text.replace(FENCE, '');
  return {
    path,
    text,
    prose,
    blocks: [...text.matchAll(FENCE)].map(([, language, code]) => ({ language, code })),
    /** What stands between backticks in its prose. */
    spans: [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace(/\s+/g, ' ')),
  };
}

const docs = readdirSync(join(REPOSITORY, 'docs')).filter((name) => name.endsWith('.md'));

export const pages = ['README.md', ...docs.map((name) => `docs/${name}`)].map(pageOf);

/** The arguments of each `millrace` line in a page's code blocks. */
export function commandLinesOf({ blocks }) {
  return blocks
    .flatMap(({ code }) => [...code.replaceAll('\\\n', ' ').matchAll(/^(?:\$ )?(?:npx )?millrace (.*)/gm)])
    .map(([, line]) => line.replace(/ [#|>].*/, '').match(/"[^"]*"|'[^']*'|\S+/g))
    .map((words) => words.map((word) => word.replace(/^(["'])(.*)\1$/, '$2')));
}
