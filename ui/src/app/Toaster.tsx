import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton } from "../components/Button";
import { dismiss, type Toast, useToasts } from "./toasts";

export function Toaster() {
  return (
    <div className="toasts" role="status">
      {useToasts().map(({ id, toast }) => (
        <Shown key={id} id={id} toast={toast} />
      ))}
    </div>
  );
}

function Shown({ id, toast }: { id: number; toast: Toast }) {
  const [held, setHeld] = useState(false);
  // Errors and warnings stay until they are dismissed.
  const lasting = held || toast.tone === "bad" || toast.tone === "warn";
  useEffect(() => {
    const timer = lasting ? undefined : setTimeout(() => dismiss(id), 12_000);
    return () => clearTimeout(timer);
  }, [id, lasting]);
  return (
    <div
      className="toast"
      data-tone={toast.tone ?? "plain"}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocusCapture={() => setHeld(true)}
    >
      <div className="stack tight grow">
        <strong>{toast.title}</strong>
        {toast.details && <p className="soft small prose">{toast.details.join("\n")}</p>}
        {toast.actions && (
          <div className="row wrap">
            {Object.entries(toast.actions).map(([label, action]) => (
              <Button
                key={label}
                onClick={() => {
                  dismiss(id);
                  action();
                }}
              >
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
      <IconButton icon={X} label="Dismiss" onClick={() => dismiss(id)} />
    </div>
  );
}
