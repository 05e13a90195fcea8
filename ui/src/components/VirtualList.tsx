import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";

type Props = {
  label: string;
  count: number;
  rowHeight: number;
  /** The row to keep in view, which is also where Tab enters the list. */
  current?: number;
  /** What the rows are of. When it changes, the list goes back to its top. */
  subject?: string;
  onFirstRow?: (index: number) => void;
  /** Draws a row. Its main button takes `main` as props. */
  children: (index: number, main: { tabIndex: number; "data-row": number }) => ReactNode;
};

/** Rows of one height, of which only those in view are drawn. The arrow keys move between them. */
export function VirtualList({ label, count, rowHeight, current = -1, subject, onFirstRow, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  const rows = list.getVirtualItems();
  const first = rows[0]?.index ?? 0;
  const entry = rows.some((row) => row.index === current) ? current : (list.range?.startIndex ?? 0);

  useEffect(() => onFirstRow?.(first), [first, onFirstRow]);
  useEffect(() => {
    if (current >= 0) list.scrollToIndex(current);
  }, [current, list]);

  useEffect(() => {
    if (subject !== undefined && scroller.current) scroller.current.scrollTop = 0;
  }, [subject]);

  const move = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const from = (event.target as HTMLElement).dataset.row;
    if (!step || !from) return;
    event.preventDefault();
    const next = scroller.current?.querySelector<HTMLElement>(`[data-row="${Number(from) + step}"]`);
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  };

  return (
    <div className="scroll virtual" ref={scroller}>
      <ul aria-label={label} style={{ height: list.getTotalSize() }} onKeyDown={move}>
        {rows.map(({ index, start }) => (
          <li
            key={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ height: rowHeight, top: start }}
          >
            {children(index, { tabIndex: index === entry ? 0 : -1, "data-row": index })}
          </li>
        ))}
      </ul>
    </div>
  );
}
