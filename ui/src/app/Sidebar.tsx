import { Library, type LucideIcon, Plus, Search, Settings } from "lucide-react";
import { useQuery } from "../backend/useQuery";
import { Joint } from "../components/Joint";
import { lookOf } from "../components/Verdict";
import { runCommand, shortcut, useCommands } from "./commands";
import { openProject, screenKey, useNavigation } from "./navigation";

export function Sidebar() {
  const here = useNavigation(({ route }) => screenKey(route));
  const recent = useQuery("list_projects", { sort: "updated", limit: 20 }).data?.projects ?? [];
  return (
    <nav className="sidebar" aria-label="Tenon">
      <div className="brand">
        <Joint fit="brand" size={20} />
        Tenon
      </div>
      <Entry command="new" icon={Plus} title="New project" current={here === "compose"} />
      <Entry command="library" icon={Library} title="Library" current={here === "library"} />
      <Entry command="palette" icon={Search} title="Commands" />
      {recent.length > 0 && <p className="label">Recent</p>}
      <ul className="scroll" aria-label="Recent projects">
        {recent.map(({ id, name, verdict, run }) => {
          const look = lookOf(verdict, run?.state);
          return (
            <li key={id}>
              <button
                type="button"
                className="entry"
                title={`${name}: ${look.name}`}
                aria-current={here === id && "page"}
                onClick={() => openProject(id)}
              >
                <Joint fit={look.fit} tone={look.tone} size={14} />
                <span className="clip">{name}</span>
                <span className="unseen">{look.name}</span>
              </button>
            </li>
          );
        })}
      </ul>
      <Entry command="settings" icon={Settings} title="Settings" current={here === "settings"} />
    </nav>
  );
}

function Entry({
  command,
  icon: Icon,
  title,
  current = false,
}: {
  command: string;
  icon: LucideIcon;
  title: string;
  current?: boolean;
}) {
  const keys = useCommands((commands) => commands[command]?.keys);
  return (
    <button
      type="button"
      className="entry"
      aria-current={current && "page"}
      onClick={() => runCommand(command)}
    >
      <Icon />
      <span className="grow">{title}</span>
      {keys && <kbd>{shortcut(keys)}</kbd>}
    </button>
  );
}
