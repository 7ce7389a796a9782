/** The releases of Node on which the code that leans on its internals has been tested. Any other takes the plain way. */
const TESTED_RELEASES = [26];

export const ON_TESTED_NODE: boolean = TESTED_RELEASES.includes(Number.parseInt(process.versions.node, 10));
