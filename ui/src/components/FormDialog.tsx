import { Dialog } from "@base-ui/react/dialog";
import type { ReactNode } from "react";
import { useAction } from "../backend/useAction";
import { Button } from "./Button";
import { Problem } from "./States";

type Props = {
  title: string;
  /** The text of the button that does it. */
  verb: string;
  danger?: boolean;
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

/** A question in a dialog. It closes when `onSubmit` succeeds, and shows the error when it does not. */
export function FormDialog({ title, verb, danger, onSubmit, onClose, children }: Props) {
  const submit = useAction(() => onSubmit().then(onClose));
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="scrim" />
        <Dialog.Popup className="dialog">
          <form className="stack" onSubmit={submit.onSubmit}>
            <Dialog.Title>{title}</Dialog.Title>
            {children}
            {submit.error && <Problem error={submit.error} />}
            <div className="actions">
              <Button onClick={onClose}>Cancel</Button>
              <Button type="submit" look={danger ? "danger" : "primary"} disabled={submit.busy}>
                {verb}
              </Button>
            </div>
          </form>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
