import { Component, type ReactNode } from 'react';
import { Failure } from '../ui/loaded.tsx';

interface Props {
  path: string;
  children: ReactNode;
}

/** Catches a view that fails to draw, as an old page may once a deploy has changed the API. */
export class Boundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ path }: Props): void {
    if (this.state.error && path !== this.props.path) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
