import { ImageIcon, Paperclip, X } from "lucide-react";
import { useDraft } from "../../app/drafts";
import { native } from "../../backend";
import type { Attachment } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { IconButton } from "../../components/Button";
import "./attachments.css";

const NO_FILES: Attachment[] = [];

/** The files that go with a prompt. They are kept, like its text, as the draft with this key. */
export function useAttachments(draft: string) {
  const [files, setFiles] = useDraft(draft, NO_FILES);
  const add = useAction(async (dropped: boolean) => {
    const added = await native("attach", { dropped });
    const kept = files.filter((old) => !added.some(({ name }) => name === old.name));
    setFiles([...kept, ...added]);
  });
  const remove = (file: Attachment) => setFiles(files.filter((other) => other !== file));
  const clear = () => {
    setFiles(NO_FILES);
    add.clear();
  };
  return { files, add, remove, clear };
}

type Props = { attachments: ReturnType<typeof useAttachments> };

export function AttachButton({ attachments: { add } }: Props) {
  return (
    <IconButton icon={Paperclip} label="Attach files" disabled={add.busy} onClick={() => add.run(false)} />
  );
}

export function AttachedFiles({ attachments: { files, remove } }: Props) {
  if (files.length === 0) return null;
  return (
    <div className="attachments">
      <ul className="row wrap" aria-label="Attachments">
        {files.map((file) => (
          <li key={file.name}>
            <button
              type="button"
              className="chip"
              aria-label={`Remove ${file.name}`}
              onClick={() => remove(file)}
            >
              {file.base64 ? <ImageIcon /> : <Paperclip />}
              <span className="clip">{file.name}</span>
              <X />
            </button>
          </li>
        ))}
      </ul>
      {files.map(
        ({ name, warning }) =>
          warning && (
            <p key={name} className="small" role="status">
              {warning}
            </p>
          ),
      )}
      {files.some((file) => file.base64) && (
        <p className="soft small">A key or a password that shows in an image is sent to the model with it.</p>
      )}
    </div>
  );
}
