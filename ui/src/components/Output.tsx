import { useLayoutEffect, useRef } from "react";

/** Text from a program or a model. With `follow`, it keeps its end in view until the user scrolls up. */
export function Output({ label, text, follow = false }: { label: string; text: string; follow?: boolean }) {
  const scroller = useFollow<HTMLPreElement>(follow ? text : null);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <pre className="output" role="log" aria-live="off" aria-label={label} tabIndex={0} {...scroller}>
      {text}
    </pre>
  );
}

/** Props for a scrolling element that stays at its end as `content` changes, if it was there. */
export function useFollow<T extends HTMLElement>(content: unknown) {
  const ref = useRef<T>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (content !== null && atEnd.current && ref.current) ref.current.scrollTop = ref.current.scrollHeight;
  }, [content]);
  const onScroll = () => {
    const element = ref.current;
    if (element) atEnd.current = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
  };
  return { ref, onScroll };
}
