import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { oneLine, styled } from './line.tsx';
import { useTheme } from './theme.ts';

export interface PlaceholderProps {
  width: number;
  height: number;
  headline: string;
  detail: string;
  /** The keys that mend it, and what they do. */
  keys: string;
  does: string;
}

/** Stands where there is no terminal to show, and says how to get one. */
export function Placeholder({ width, height, headline, detail, keys, does }: PlaceholderProps): ReactElement {
  return (
    <Box
      width={width}
      height={height}
      flexDirection="column"
      justifyContent="center"
      alignItems="center"
      paddingX={2}
      gap={1}
      overflow="hidden"
    >
      <Text bold>{oneLine(headline)}</Text>
      <Text dimColor>{oneLine(detail.slice(0, 400))}</Text>
      <Text>
        {styled({ text: keys, bold: true, tone: 'accent' }, useTheme())}
        {does}
      </Text>
    </Box>
  );
}
