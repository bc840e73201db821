import { type ReactNode, useMemo } from 'react';
import { parse } from 'sugar-high/core';
import * as typescript from 'sugar-high/lang/typescript';
import { useRead } from '../api/queries.ts';
import { useParameter } from '../shell/address.ts';
import { Select } from '../ui/controls.tsx';
import { Loaded } from '../ui/loaded.tsx';
import type { ViewProps } from './view-props.ts';

/** A longer file would take seconds to colour. */
const COLOURED_CHARACTERS = 100_000;

export function CodeView({ dag: { dag } }: ViewProps): ReactNode {
  const [wanted, setFile] = useParameter('file');
  const source = useRead('getCode', { dag, file: wanted || undefined }, { steady: true });
  return (
    <Loaded query={source}>
      {({ file, files, text, cut }) => (
        <>
          <div className="toolbar">
            <Select label="File" value={file} onChange={setFile} options={files.map((one) => [one, one])} />
            {cut && <small>The file is long, and only its start is shown.</small>}
          </div>
          <pre className="code" role="region" aria-label={file} tabIndex={0}>
            {text.length > COLOURED_CHARACTERS ? text : <Coloured text={text} />}
          </pre>
        </>
      )}
    </Loaded>
  );
}

function Coloured({ text }: { text: string }): ReactNode {
  const { lines } = useMemo(() => parse(text, typescript), [text]);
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
