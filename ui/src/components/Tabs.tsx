import { Tabs as Base } from "@base-ui/react/tabs";
import { type ReactNode, Suspense } from "react";
import { Loading } from "./States";

type Props<T extends string> = {
  label: string;
  tabs: Partial<Record<T, string>>;
  value: T;
  onChange: (tab: T) => void;
  /** The open tab's content. */
  children: ReactNode;
};

export function Tabs<T extends string>({ label, tabs, value, onChange, children }: Props<T>) {
  return (
    <Base.Root className="fill" value={value} onValueChange={(tab) => onChange(tab as T)}>
      <Base.List className="tabs" aria-label={label} activateOnFocus>
        {Object.entries<string | undefined>(tabs).map(
          ([tab, title]) =>
            title && (
              <Base.Tab key={tab} className="tab" value={tab}>
                {title}
              </Base.Tab>
            ),
        )}
      </Base.List>
      <Base.Panel key={value} className="fill" value={value} tabIndex={-1}>
        <Suspense fallback={<Loading />}>{children}</Suspense>
      </Base.Panel>
    </Base.Root>
  );
}

/** A page of text that scrolls, also by keyboard. */
export function Sheet({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section className="scroll" aria-label={label} tabIndex={0}>
      <div className="sheet stack loose">{children}</div>
    </section>
  );
}
