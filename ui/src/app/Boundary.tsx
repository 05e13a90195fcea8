import { Component, type ReactNode } from "react";
import { asError } from "../backend";
import type { TenonError } from "../backend/types";
import { Button } from "../components/Button";
import { Problem } from "../components/States";

/** Keeps an error in one screen from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: TenonError }> {
  override state: { error?: TenonError } = {};

  static getDerivedStateFromError(thrown: unknown) {
    return { error: asError(thrown) };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <div className="padded">
        <Problem error={this.state.error}>
          <Button onClick={() => location.reload()}>Reload the window</Button>
        </Problem>
      </div>
    );
  }
}
