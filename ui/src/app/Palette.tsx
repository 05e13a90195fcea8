import { Dialog } from "@base-ui/react/dialog";
import { type KeyboardEvent, useEffect, useState } from "react";
import { useQuery } from "../backend/useQuery";
import { lookOf } from "../components/Verdict";
import { shortcut, useCommands, usePalette } from "./commands";
import { openProject } from "./navigation";

const close = () => usePalette.setState({ open: false });

export default function Palette() {
  const [text, setText] = useState("");
  const [wanted, setWanted] = useState(0);
  const projects = useQuery("list_projects", { query: text, limit: 6 }, { keep: true });
  const words = text.toLowerCase().split(/\s+/);
  const entries = [
    ...Object.entries(useCommands())
      .filter(
        ([id, { title }]) => id !== "palette" && words.every((word) => title.toLowerCase().includes(word)),
      )
      .map(([id, { title, keys, run }]) => ({ id, title, aside: keys && shortcut(keys), run })),
    ...(projects.data?.projects ?? []).map(({ id, name, verdict, run }) => ({
      id,
      title: name,
      aside: lookOf(verdict, run?.state).name,
      run: () => openProject(id),
    })),
  ];
  const active = Math.min(wanted, entries.length - 1);
  useEffect(() => {
    document.getElementById(`entry-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const choose = (index: number) => {
    close();
    entries[index]?.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: entries.length - 1 }[event.key];
    if (event.nativeEvent.isComposing || entries.length === 0) return;
    if (step) setWanted((active + step) % entries.length);
    else if (event.key === "Enter") choose(active);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog.Root open onOpenChange={close}>
      <Dialog.Portal>
        <Dialog.Backdrop className="scrim" />
        <Dialog.Popup className="dialog palette" aria-label="Command palette">
          <input
            role="combobox"
            aria-label="Command or project"
            aria-expanded
            aria-controls="entries"
            aria-activedescendant={active < 0 ? undefined : `entry-${active}`}
            placeholder="Type a command or a project's name"
            spellCheck={false}
            value={text}
            onKeyDown={onKeyDown}
            onChange={(event) => {
              setText(event.target.value);
              setWanted(0);
            }}
          />
          <div id="entries" role="listbox" aria-label="Commands and projects">
            {entries.map(({ id, title, aside }, index) => (
              <button
                key={id}
                id={`entry-${index}`}
                type="button"
                role="option"
                className="item"
                tabIndex={-1}
                aria-selected={index === active}
                onPointerMove={() => setWanted(index)}
                onClick={() => choose(index)}
              >
                <span className="clip grow">{title}</span>
                <kbd>{aside}</kbd>
              </button>
            ))}
          </div>
          {entries.length === 0 && <p className="padded soft">No command or project matches.</p>}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
