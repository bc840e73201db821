import { Download } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { call } from '../api/call.ts';
import type { Input } from '../api/types.ts';
import { Badge } from '../ui/badge.tsx';
import { download } from '../ui/download.ts';
import { Loaded } from '../ui/loaded.tsx';
import { withItem } from '../ui/words.ts';
import { type LogSoFar, useLog } from './use-log.ts';

/** A browser takes seconds to wrap megabytes of text. */
const SHOWN_CHARACTERS = 200_000;
// eslint-disable-next-line no-control-regex -- Programs colour their output with these.
const TERMINAL_CODES = /\u001b\[[\d;?]*[a-zA-Z]/g;

export function TryLog({ of }: { of: Input<'getLog'> }): ReactNode {
  const name = `${[of.dag, of.id, withItem(of), of.try].join('-')}.log`;
  const query = useLog(of, (chunk, signal) => call('getLog', { ...of, chunk }, signal));
  return <Loaded query={query}>{(log) => <LogText {...log} name={name} />}</Loaded>;
}

export function CallbackLog({ of }: { of: Input<'getCallbackLog'> }): ReactNode {
  const query = useLog(of, (chunk, signal) => call('getCallbackLog', { ...of, chunk }, signal));
  return <Loaded query={query}>{(log) => <LogText {...log} name="callback.log" />}</Loaded>;
}

/** A terminal would draw over a line at a carriage return, as progress bars want. Here each gets a line. */
function readable(text: string): string {
  return text
    .slice(-SHOWN_CHARACTERS)
    .replace(TERMINAL_CODES, '')
    .replace(/\r+\n?/g, '\n');
}

function LogText({ text, ended, name }: LogSoFar & { name: string }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const [following, setFollowing] = useState(true);
  const shown = useMemo(() => readable(text), [text]);
  useLayoutEffect(() => {
    if (following) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [shown, following]);
  return (
    <div className="log">
      <pre
        ref={box}
        role="log"
        aria-label="Log"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) =>
          setFollowing(scrollHeight - scrollTop - clientHeight < 24)
        }
      >
        {shown || (
          <span className="muted">
            {ended ? 'This try printed nothing.' : 'Nothing has been printed yet.'}
          </span>
        )}
      </pre>
      <footer className="row">
        {!ended && <Badge state="running">{following ? 'Following' : 'Live'}</Badge>}
        <small className="grow">
          {text.length > SHOWN_CHARACTERS && 'This is the end of a long log. The download has all of it.'}
        </small>
        <button
          className="button icon"
          aria-label="Download the log"
          title="Download"
          onClick={() => download(name, text)}
        >
          <Download size={14} />
        </button>
      </footer>
    </div>
  );
}
