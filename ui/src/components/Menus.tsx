import { Menu } from "@base-ui/react/menu";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { type Choice, toggled } from "./Fields";

export function Dropdown({
  trigger,
  align = "start",
  children,
}: {
  trigger: ReactElement;
  align?: "start" | "end";
  children: ReactNode;
}) {
  return (
    <Menu.Root>
      <Menu.Trigger render={trigger} />
      <Menu.Portal>
        <Menu.Positioner className="floating" align={align} sideOffset={5}>
          <Menu.Popup className="popup">{children}</Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

export function Action({
  icon: Icon,
  onClick,
  children,
}: {
  icon: LucideIcon;
  onClick: () => void;
  children: ReactNode;
}) {
  return (
    <Menu.Item className="item" onClick={onClick}>
      <Icon />
      {children}
    </Menu.Item>
  );
}

export function Separator() {
  return <Menu.Separator className="separator" />;
}

type ChipProps = ComponentProps<"button"> & { label: string; shown: string; chosen?: boolean };

/** A named value that opens something to change it. `chosen` marks one that the user set. */
export function Chip({ label, shown, chosen, ...rest }: ChipProps) {
  return (
    <button type="button" {...rest} className="chip" data-chosen={chosen}>
      <span className="soft">{label}</span> <span className="clip">{shown}</span>
      <ChevronDown />
    </button>
  );
}

function ChoiceText({ choice, ticked }: { choice: Choice; ticked: boolean }) {
  return (
    <>
      <span className="tick">{ticked && <Check />}</span>
      <span className="grow">
        {choice.label}
        <span className="stack soft small">{choice.forbidden || choice.detail}</span>
      </span>
    </>
  );
}

export function OneOf({
  value,
  choices,
  onChange,
}: {
  value: string;
  choices: Choice[];
  onChange: (value: string) => void;
}) {
  return (
    <Menu.RadioGroup value={value} onValueChange={(chosen: string) => onChange(chosen)}>
      {choices.map((choice) => (
        <Menu.RadioItem
          key={choice.value}
          className="item"
          value={choice.value}
          disabled={Boolean(choice.forbidden)}
          closeOnClick
        >
          <ChoiceText choice={choice} ticked={choice.value === value} />
        </Menu.RadioItem>
      ))}
    </Menu.RadioGroup>
  );
}

export function AnyOf({
  value,
  choices,
  onChange,
}: {
  value: string[];
  choices: Choice[];
  onChange: (value: string[]) => void;
}) {
  return choices.map((choice) => {
    const ticked = value.includes(choice.value);
    return (
      <Menu.CheckboxItem
        key={choice.value}
        className="item"
        checked={ticked}
        disabled={Boolean(choice.forbidden) && !ticked}
        onCheckedChange={() => onChange(toggled(value, choice.value))}
      >
        <ChoiceText choice={choice} ticked={ticked} />
      </Menu.CheckboxItem>
    );
  });
}
