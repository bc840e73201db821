import { type ReactNode, useMemo } from 'react';
import { parse } from 'sugar-high/core';
import * as python from 'sugar-high/lang/python';
import * as typescript from 'sugar-high/lang/typescript';
import { useRead } from '../api/queries.ts';
import { useParameter } from '../shell/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Select } from '../ui/controls.tsx';
import { Loaded } from '../ui/loaded.tsx';
import type { ViewProps } from './view-props.ts';

/** A longer file would take seconds to colour. */
const COLOURED_CHARACTERS = 100_000;

export function CodeView({ dag: { dag, mistakes } }: ViewProps): ReactNode {
  const [wanted, setFile] = useParameter('file');
  const release = useParameter('release')[0] || undefined;
  const source = useRead('getCode', { dag, file: wanted || undefined, release }, { steady: true });
  return (
    <Loaded query={source}>
      {({ file, files, text, cut }) => (
        <>
          <div className="toolbar">
            <Select label="File" value={file} onChange={setFile} options={files.map((one) => [one, one])} />
            {release && <small>As in the release {release}.</small>}
            {mistakes && <Badge state="failed">This text is not what runs</Badge>}
            {cut && <small>The file is long, and only its start is shown.</small>}
          </div>
          <pre className="code" role="region" aria-label={file} tabIndex={0}>
            {text.length > COLOURED_CHARACTERS ? text : <Coloured text={text} file={file} />}
          </pre>
        </>
      )}
    </Loaded>
  );
}

function Coloured({ text, file }: { text: string; file: string }): ReactNode {
  const { lines } = useMemo(() => parse(text, file.endsWith('.py') ? python : typescript), [text, file]);
  return lines.map(({ tokens }, line) => (
    <div key={line}>
      {tokens.map(({ type, value }, at) => (
        <span key={at} data-token={type}>
          {value}
        </span>
      ))}
    </div>
  ));
}
