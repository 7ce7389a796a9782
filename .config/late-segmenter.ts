// Stands in for Intl.Segmenter in Ink and its helpers, which make theirs as they load. The first one costs a third of
// Node's own start, and most of what they split is plain.

/** Latin letters, punctuation, arrows, lines and shapes, but not CR, which joins a line feed. Each is a grapheme by itself. */
const PLAIN = /^[\x00-\x0c\x0e-\u02ff\u2010-\u205e\u2190-\u27bf]*$/;
const { Segmenter } = Intl;
let real: Intl.Segmenter | undefined;

class LateSegmenter {
  segment(input: string): Pick<Intl.Segments, 'containing'> & Iterable<Intl.SegmentData> {
    if (!PLAIN.test(input)) {
      real ??= new Segmenter();
      return real.segment(input);
    }
    const segments = Array.from(input, (segment, index) => ({ segment, index, input }));
    return Object.assign(segments, { containing: (index: number = 0) => segments[index] });
  }
}

export { LateSegmenter as 'Intl.Segmenter' };
