import type { LinkService } from './xterm-core.ts';

const MAX_LINKS = 2000;
const MAX_ADDRESS = 2083;

/** A pane's OSC 8 links. It stands in for xterm's own table, which grows each time a link is redrawn in place. */
export class Links implements LinkService {
  private readonly ids = new Map<string, number>();
  private readonly addresses = new Map<number, string>();
  private lastId = 0;

  registerLink(link: { uri: string }): number {
    if (link.uri.length > MAX_ADDRESS) return 0;
    // Copied, because it is a slice that would keep the whole sequence alive.
    const uri = structuredClone(link.uri);
    const id = this.ids.get(uri) ?? ++this.lastId;
    this.ids.delete(uri);
    this.ids.set(uri, id);
    this.addresses.set(id, uri.replace(/[^\x20-\x7e]+/g, encodeURIComponent));
    for (const [oldest, oldestId] of this.ids) {
      if (this.ids.size <= MAX_LINKS) break;
      this.ids.delete(oldest);
      this.addresses.delete(oldestId);
    }
    return id;
  }

  addLineToLink(): void {}

  /** Printable ASCII only, so it is safe inside an escape sequence. */
  address(id: number): string | undefined {
    return this.addresses.get(id);
  }
}
