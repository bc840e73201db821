import { type ReactNode, useMemo, useState } from 'react';
import { groupsOf } from '../dag/groups.ts';
import { RunPicker } from '../dag/run-picker.tsx';
import { useOwnGraph } from '../dag/use-own-graph.ts';
import { resultAt, useGrid, useRun } from '../dag/use-runs.ts';
import type { ViewProps } from '../dag/view-props.ts';
import { select, setParameters, useParameter } from '../shell/address.ts';
import { useMapped } from '../task/item-counts.tsx';
import { SearchBox, Segments } from '../ui/controls.tsx';
import { contains, countOf } from '../ui/words.ts';
import { boxesOf } from './boxes.ts';
import type { Scene } from './draw.ts';
import { GraphCanvas } from './graph-canvas.tsx';
import { layOut, type Node } from './layout.ts';
import { relativesOf } from './relatives.ts';

const FOCUSES = [
  ['', 'All'],
  ['upstream', 'Upstream'],
  ['downstream', 'Downstream'],
  ['both', 'Both'],
] as const;

export function GraphView(props: ViewProps): ReactNode {
  const own = useOwnGraph(props);
  // Until a run is chosen it is the deployed graph, so that an edit shows at once.
  const { dag, graph, place } = props.place.run ? own : props;
  const tasks = graph.items;
  const [search, setSearch] = useParameter('q');
  const [focus] = useParameter('focus');
  const [focusOf] = useParameter('of');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const known = useRun(dag.dag, place.run ?? undefined).run;
  const page = useGrid(dag.dag).data;
  const latest = page?.items.find(({ run }) => run === dag.runs[0]?.run);
  const [chosen, rowsOf] = place.run ? [known, known] : [latest, page];
  const run = rowsOf?.spec === graph.spec ? chosen : undefined;
  const legend = page?.legend;
  const mapped = useMapped(dag.dag, graph, run);

  const centre = focus ? tasks.findIndex(({ id }) => id === (focusOf || place.task)) : -1;
  const { layout, shown } = useMemo(() => {
    const relatives = centre < 0 ? undefined : relativesOf(tasks, centre, focus);
    const isShown = (index: number): boolean => relatives?.has(index) ?? true;
    const ids = tasks.filter((_, index) => isShown(index)).map(({ id }) => id);
    return { layout: layOut(boxesOf(tasks, isShown, folded)), shown: ids };
  }, [tasks, centre, focus, folded]);
  const scene = useMemo((): Scene => {
    const holds = (node: Node, test: (id: string) => boolean): boolean =>
      node.tasks.some((index) => test(tasks[index]?.id ?? ''));
    const isFound = (id: string): boolean => contains(id, search);
    return {
      layout,
      resultOf: (node) => (legend && run ? resultAt(legend, run, node.tasks) : { state: 'none' }),
      itemsOf: ({ id }) => mapped?.find(({ task }) => task === id)?.items,
      selected: layout.nodes.find((node) => holds(node, (id) => id === place.task)),
      found: search ? new Set(layout.nodes.filter((node) => holds(node, isFound))) : undefined,
    };
  }, [tasks, layout, legend, run, mapped, place.task, search]);

  function choose(task: string | undefined): void {
    if (!task) return;
    // The focus stays on its own task, whichever is selected.
    if (focus) setParameters({ of: tasks[centre]?.id ?? task });
    select({ ...place, task });
  }
  const unfold = (groups: string[]): void => {
    if (groups.some((id) => folded.has(id)))
      setFolded(new Set([...folded].filter((id) => !groups.includes(id))));
  };
  const found = search ? shown.filter((id) => contains(id, search)) : [];
  function chooseNextFound(): void {
    const next = found[(found.indexOf(place.task ?? '') + 1) % found.length];
    unfold(groupsOf(next ?? ''));
    choose(next);
  }

  return (
    <>
      <div className="toolbar">
        <RunPicker
          {...{ dag, place }}
          otherwise={latest && latest.spec !== dag.spec ? 'The deployed graph' : undefined}
        />
        <SearchBox label="Find a task" value={search} onChange={setSearch} onEnter={chooseNextFound} />
        <small className="tally" role="status">
          {search
            ? `${countOf(found.length, 'match', 'matches')}${found.length > 0 ? '. Enter goes to the next.' : ''}`
            : `${countOf(shown.length, 'task')}${centre < 0 ? '' : `, around ${tasks[centre]?.id}`}`}
        </small>
        <FoldButtons {...{ shown, folded }} selected={scene.selected} onChange={setFolded} />
        {(place.task ?? centre >= 0) && (
          <Segments
            label="Focus"
            value={focus}
            options={FOCUSES}
            onChange={(side) => setParameters({ focus: side, of: side && (place.task ?? focusOf) })}
          />
        )}
      </div>
      <GraphCanvas
        scene={scene}
        isFocused={centre >= 0}
        onSelect={(node) => choose(tasks[node.tasks[0] ?? -1]?.id)}
        onUnfold={({ id }) => unfold([id])}
      />
    </>
  );
}

interface FoldButtonsProps {
  /** The ids of the tasks in the picture. */
  shown: readonly string[];
  folded: ReadonlySet<string>;
  selected: Node | undefined;
  onChange: (folded: ReadonlySet<string>) => void;
}

function FoldButtons({ shown, folded, selected, onChange }: FoldButtonsProps): ReactNode {
  const all = useMemo(() => new Set(shown.flatMap(groupsOf)), [shown]);
  const around = selected && groupsOf(selected.id.replace(/\.$/, '')).at(-1);
  if (all.size === 0) return null;
  return (
    <>
      {around && (
        <button className="button" title={`${around}*`} onClick={() => onChange(new Set(folded).add(around))}>
          Fold its group
        </button>
      )}
      <button className="button" onClick={() => onChange(folded.size > 0 ? new Set() : all)}>
        {folded.size > 0 ? 'Unfold all' : 'Fold all'}
      </button>
    </>
  );
}
