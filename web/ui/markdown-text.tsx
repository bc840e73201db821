/** Markdown becomes React elements, and never HTML, so whatever HTML it holds is shown as text. */
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

/** The library has emptied any address of an unsafe kind. */
function OutLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

const components: Components = {
  a: OutLink,
  // The console loads nothing from elsewhere.
  img: ({ src, alt }) => <OutLink href={src}>{alt || src}</OutLink>,
  // The page and the card have the first two levels.
  h1: 'h3',
  h2: 'h4',
  h3: 'h5',
  h4: 'h6',
  h5: 'h6',
};

export function MarkdownText({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
