// The zip with which an author hosts the figure.

import { strToU8, zipSync } from "fflate";
import { FOLDER } from "../../../build/folder.js";

export async function zip(examplePage: string): Promise<Uint8Array> {
  const files = await Promise.all(
    FOLDER.map(async (name) => {
      const response = await fetch(new URL(name, import.meta.url));
      if (!response.ok) throw new Error(`Cannot load ${name}: the server answered ${response.status}.`);
      return [`isrlab/${name}`, new Uint8Array(await response.arrayBuffer())] as const;
    }),
  );
  return zipSync({ "index.html": strToU8(examplePage), ...Object.fromEntries(files) });
}
