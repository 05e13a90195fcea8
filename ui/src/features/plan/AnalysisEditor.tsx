import { Trash2 } from "lucide-react";
import { useState } from "react";
import { named, useShared } from "../../app/shared";
import type { Analysis, Proof, Requirement } from "../../backend/types";
import { IconButton } from "../../components/Button";
import { CommitField, ListField, SelectField, TextField, Toggles } from "../../components/Fields";
import { Section } from "../../components/States";
import { Sheet } from "../../components/Tabs";
import { freeId, replaced } from "./edits";
import { AddButton, Fold, PlanFrame, useEditing } from "./PlanFrame";
import type { Review } from "./PlanReview";

const PROOFS = [
  { value: "test", label: "By a test" },
  { value: "simulated", label: "Against a fake" },
  { value: "manual", label: "By hand" },
];

export function AnalysisEditor({
  original,
  draft,
  verb,
  onBuild,
  onCancel,
}: Review & { original: Analysis }) {
  const editing = useEditing(draft, original);
  const plan = editing.value;
  const { requirements, files } = plan;
  const { languages = [] } = useShared();
  const [open, setOpen] = useState<number>();
  const set = (change: Partial<Analysis>) => editing.set({ ...plan, ...change });
  const addRequirement = () =>
    set({
      requirements: [
        ...requirements,
        {
          id: freeId(requirements, "R", requirements.length + 1),
          text: "",
          proof: "test",
          steps: null,
          tests: [],
        },
      ],
    });
  const removeRequirement = ({ id }: Requirement) =>
    set({
      requirements: requirements.filter((other) => other.id !== id),
      files: files.map((file) => ({
        ...file,
        requirements: file.requirements.filter((other) => other !== id),
      })),
    });
  const addFile = () => {
    set({
      files: [
        ...files,
        { path: `new_file_${files.length + 1}`, purpose: "", interface: "", uses: [], requirements: [] },
      ],
    });
    setOpen(files.length);
  };
  const movePath = (old: string, path: string | null) =>
    set({
      files: files.flatMap((file) => {
        const uses = file.uses.flatMap((used) => (used === old ? (path ?? []) : used));
        return file.path !== old ? { ...file, uses } : path === null ? [] : { ...file, path, uses };
      }),
    });

  return (
    <PlanFrame
      editing={editing}
      status="No code has been written or paid for yet."
      verb={verb}
      onCancel={onCancel}
      onBuild={() => onBuild({ kind: "code", analysis: plan })}
    >
      <Sheet label="The plan">
        <div className="stack">
          <div className="columns">
            <TextField label="Name" value={plan.name} onChange={(name) => set({ name })} />
            <SelectField
              label="Language"
              value={plan.language}
              choices={languages.map(named)}
              onChange={(language) => set({ language })}
            />
            <ListField
              label="Libraries"
              placeholder="None"
              value={plan.libraries}
              onChange={(libraries) => set({ libraries })}
            />
          </div>
          <TextField
            label="Objective"
            rows={2}
            value={plan.objective}
            onChange={(objective) => set({ objective })}
          />
        </div>
        <Section title="Requirements" aside={<AddButton noun="requirement" onClick={addRequirement} />}>
          <p className="soft small">
            The tests are written from these, so whatever is missing here will not be checked.
          </p>
          {requirements.map((requirement, index) => {
            const { id, text, proof, steps } = requirement;
            const edit = (change: Partial<Requirement>) =>
              set({ requirements: replaced(requirements, index, change) });
            return (
              <div key={id} className="requirement-form">
                <code className="badge" data-tone="plain">
                  {id}
                </code>
                <div className="stack tight">
                  <TextField
                    label={`Requirement ${id}`}
                    unlabelled
                    rows={2}
                    value={text}
                    onChange={(text) => edit({ text })}
                  />
                  {proof === "manual" && (
                    <TextField
                      label={`How to try ${id}`}
                      value={steps ?? ""}
                      onChange={(steps) => edit({ steps })}
                    />
                  )}
                </div>
                <SelectField
                  label={`How ${id} is shown`}
                  unlabelled
                  value={proof}
                  choices={PROOFS}
                  onChange={(proof) => edit({ proof: proof as Proof })}
                />
                <IconButton
                  icon={Trash2}
                  label={`Remove ${id}`}
                  onClick={() => removeRequirement(requirement)}
                />
              </div>
            );
          })}
        </Section>
        <div className="columns">
          <ListField
            label="Assumptions, one a line"
            rows={4}
            value={plan.assumptions}
            onChange={(assumptions) => set({ assumptions })}
          />
          <ListField
            label="Edge cases, one a line"
            rows={4}
            value={plan.edge_cases}
            onChange={(edge_cases) => set({ edge_cases })}
          />
        </div>
        {plan.examples.length > 0 && (
          <Section title="Your examples">
            <p className="mono prose">
              {plan.examples.map(({ call, result }) => `${call} → ${result}`).join("\n")}
            </p>
          </Section>
        )}
        <Section title="Files" aside={<AddButton noun="file" onClick={addFile} />}>
          {files.map((file, index) => {
            const edit = (change: Partial<typeof file>) => set({ files: replaced(files, index, change) });
            const at = `files[${index}]`;
            return (
              <Fold
                key={at}
                title={file.path}
                detail={file.purpose}
                open={open === index}
                onToggle={() => setOpen(open === index ? undefined : index)}
                onRemove={() => movePath(file.path, null)}
              >
                <CommitField
                  label="Path"
                  mono
                  value={file.path}
                  onChange={(path) => movePath(file.path, path)}
                />
                <TextField label="Purpose" value={file.purpose} onChange={(purpose) => edit({ purpose })} />
                <TextField
                  label="Interface"
                  mono
                  rows={6}
                  value={file.interface}
                  onChange={(text) => edit({ interface: text })}
                />
                <Toggles
                  label="Meets"
                  value={file.requirements}
                  choices={requirements.map(({ id }) => id)}
                  onChange={(requirements) => edit({ requirements })}
                />
                <Toggles
                  label="Uses"
                  value={file.uses}
                  choices={files.filter((other) => other !== file).map(({ path }) => path)}
                  onChange={(uses) => edit({ uses })}
                />
              </Fold>
            );
          })}
        </Section>
      </Sheet>
    </PlanFrame>
  );
}
