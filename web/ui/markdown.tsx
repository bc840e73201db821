import { lazy, type ReactNode, Suspense } from 'react';

const MarkdownText = lazy(async () => ({ default: (await import('./markdown-text.tsx')).MarkdownText }));

/** The parser is large, and loads when a page first needs it. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <Suspense>
      <MarkdownText text={text} />
    </Suspense>
  );
}
