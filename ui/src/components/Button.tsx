import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { look?: "primary" | "quiet" | "danger"; icon?: LucideIcon };

export function Button({ look, icon: Icon, children, ...rest }: Props) {
  return (
    <button type="button" {...rest} className={`button ${look ?? ""}`}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" aria-label={label} title={label} {...rest} className="button quiet icon">
      <Icon />
    </button>
  );
}
