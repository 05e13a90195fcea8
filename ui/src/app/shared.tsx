import { createContext, type ReactNode, use, useMemo } from "react";
import type { Reply } from "../backend/host";
import { useQuery } from "../backend/useQuery";

type Shared = {
  settings?: Reply<"get_settings">;
  catalog?: Reply<"catalog">;
  languages?: Reply<"languages">;
};

const Context = createContext<Shared>({});

/** What nearly every screen reads. Each part is missing until it has arrived. */
export function SharedProvider({ children }: { children: ReactNode }) {
  const settings = useQuery("get_settings", {}).data;
  const catalog = useQuery("catalog", {}, { refresh: "user" }).data;
  const languages = useQuery("languages", {}, { refresh: "user" }).data;
  const shared = useMemo(() => ({ settings, catalog, languages }), [settings, catalog, languages]);
  return <Context value={shared}>{children}</Context>;
}

export const useShared = () => use(Context);

/** Gives the display name of a framework, a tool or a language. */
export function useDisplayName() {
  const { catalog, languages } = useShared();
  const lists = { framework: catalog?.frameworks, tool: catalog?.tools, language: languages };
  return (kind: keyof typeof lists, id: string) => lists[kind]?.find((one) => one.id === id)?.name ?? id;
}

/** What a project is made with: "LangGraph", "Python". */
export function useMadeWith() {
  const name = useDisplayName();
  return ({ framework, language }: { framework: string | null; language: string | null }) =>
    framework ? name("framework", framework) : language ? name("language", language) : "";
}

export const named = ({ id, name }: { id: string; name: string }) => ({ value: id, label: name });
