import { Star } from "lucide-react";
import type { ProjectSummary } from "../../backend/types";
import { toggleStar } from "./actions";

export function StarButton({ project }: { project: ProjectSummary }) {
  const label = project.starred ? "Remove the star" : "Star";
  return (
    <button
      type="button"
      className="button quiet icon"
      aria-label={label}
      title={label}
      onClick={() => toggleStar(project)}
    >
      <Star className={project.starred ? "starred" : undefined} />
    </button>
  );
}
