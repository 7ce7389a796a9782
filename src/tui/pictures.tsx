import chalk from 'chalk';
import { renderToString } from 'ink';
import type { FunctionComponent } from 'react';
import { type LineProps, paintLine } from '../../components/line.tsx';
import { type Theme, ThemeContext } from '../../components/theme.ts';
import textWidth from '../common/text-width.ts';

// The TUI always has a terminal, and NO_COLOR is a theme, which keeps bold and inverse.
chalk.level = 2;

/** Ink's pictures, kept for as long as each scene uses them again. Rendering costs far more than comparing props. */
export class Pictures {
  private theme: Theme | undefined;
  private previous = new Map<string, string[]>();
  private current = new Map<string, string[]>();
  private readonly ids = new Map<unknown, number>();

  nextScene(theme: Theme): void {
    this.previous = theme === this.theme ? this.current : new Map();
    this.current = new Map();
    this.theme = theme;
  }

  /** The component's lines, each padded to `width`. Props must be plain data. */
  draw<Props extends { width: number }>(Component: FunctionComponent<Props>, props: Props): string[] {
    if (!this.ids.has(Component)) this.ids.set(Component, this.ids.size);
    const key = this.ids.get(Component) + JSON.stringify(props);
    const lines = this.current.get(key) ?? this.previous.get(key) ?? this.render(Component, props);
    this.current.set(key, lines);
    return lines;
  }

  line(props: LineProps): string {
    const key = JSON.stringify(props);
    const lines = this.current.get(key) ?? this.previous.get(key) ?? [paintLine(props, this.theme ?? {})];
    this.current.set(key, lines);
    return lines[0] as string;
  }

  private render<Props extends { width: number }>(Component: FunctionComponent<Props>, props: Props): string[] {
    const element = (
      <ThemeContext value={this.theme ?? {}}>
        <Component {...props} />
      </ThemeContext>
    );
    return renderToString(element, { columns: props.width })
      .split('\n')
      .map((line) => line + ' '.repeat(Math.max(0, props.width - textWidth(line))));
  }
}
