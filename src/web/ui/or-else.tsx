import { Component, type ReactNode, Suspense } from "react";

/** Shows `plain` while the children's code loads, and for good if it cannot load or cannot draw what it was given. */
export class OrElse extends Component<{ plain: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    const { plain, children } = this.props;
    return this.state.failed ? plain : <Suspense fallback={plain}>{children}</Suspense>;
  }
}
