import { lazy, useEffect, useRef, useState } from "react";
import { go, openProject, type ProjectPlace, type ProjectTab } from "../../app/navigation";
import { call } from "../../backend";
import type { Plan, Project } from "../../backend/types";
import { useQuery } from "../../backend/useQuery";
import { Button } from "../../components/Button";
import { Loading, Problem } from "../../components/States";
import { Tabs } from "../../components/Tabs";
import { untrash } from "../library/actions";
import { RunView } from "../run/RunView";
import { Activity } from "./Activity";
import { Document } from "./Document";
import { Files } from "./Files";
import { Header } from "./Header";
import { Refine } from "./Refine";
import { TryIt } from "./TryIt";
import { VerdictTab } from "./VerdictTab";
import { Versions } from "./Versions";
import "./project.css";

const PlanReview = lazy(() => import("../plan/PlanReview"));

const REPORT = ".tenon/report.md";

export default function ProjectScreen({ id, place }: { id: string; place: ProjectPlace }) {
  const { data: project, error, reload } = useQuery("get_project", { id });
  if (error) {
    return (
      <div className="padded">
        <Problem error={error}>
          {error.code === "project_in_trash" ? (
            <Button onClick={() => untrash(id)}>Put it back</Button>
          ) : (
            <Button onClick={reload}>Try again</Button>
          )}
          <Button onClick={() => go({ screen: "library" })}>Open the library</Button>
        </Problem>
      </div>
    );
  }
  if (!project) return <Loading />;
  return (
    <>
      <Header project={project} />
      {project.version === null && project.run ? (
        <RunView id={project.run.id} />
      ) : (
        <Built project={project} place={place} />
      )}
    </>
  );
}

function Built({ project, place }: { project: Project; place: ProjectPlace }) {
  const { id, run, version } = project;
  const active = run?.state === "running" || run?.state === "waiting";
  const [opening] = useState<ProjectTab>(active ? "activity" : "verdict");
  const readme = project.files.find(({ path }) => /^readme\.md$/i.test(path))?.path;
  const plan = project.plan as Plan | null;
  const tabs = {
    verdict: "Verdict",
    files: "Files",
    readme: readme && "README",
    report: project.files.some(({ path }) => path === REPORT) ? "Report" : undefined,
    plan: plan?.kind === "agents" ? "Plan" : undefined,
    versions: "Versions",
    try: "Try it",
    activity: run ? "Activity" : undefined,
  };
  const tab = tabs[place.tab ?? opening] ? (place.tab ?? opening) : "verdict";

  // A run that the user watches to its end leads on to its verdict.
  const watched = useRef(version);
  useEffect(() => {
    if (version !== watched.current && tab === "activity") openProject(id, { tab: "verdict" });
    watched.current = version;
  }, [id, version, tab]);

  const rebuild = async (plan: Plan) => {
    await call("start_run", { project: id, plan, prompt: "Edit the plan" });
    openProject(id, { tab: "activity" });
  };

  return (
    <>
      <Tabs
        label="Project"
        tabs={tabs}
        value={tab}
        onChange={(tab) => openProject(id, { tab, path: place.path })}
      >
        {tab === "verdict" && <VerdictTab project={project} />}
        {tab === "files" && <Files project={project} path={place.path} line={place.line} />}
        {tab === "readme" && readme && <Document project={project} path={readme} />}
        {tab === "report" && <Document project={project} path={REPORT} />}
        {tab === "plan" && plan && (
          <PlanReview
            draft={`plan:${id}:${version}`}
            plan={plan}
            verb="Build a new version"
            onBuild={rebuild}
          />
        )}
        {tab === "versions" && <Versions key={version} project={project} />}
        {tab === "try" && <TryIt project={project} />}
        {tab === "activity" && run && <Activity key={run.id} project={id} latest={run.id} />}
      </Tabs>
      {!active && !["plan", "try"].includes(tab) && (tab !== "activity" || run?.state === "done") && (
        <Refine project={project} />
      )}
    </>
  );
}
