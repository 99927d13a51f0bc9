// Serves dist/ until it is stopped. An argument is the sub-path to serve it under.

import { dist } from "./paths.js";
import { serve } from "./server.js";

const port = Number(process.env.ISRLAB_PORT ?? 8080);
try {
  const { url } = await serve(dist, { port, prefix: process.argv[2] ?? "/" });
  console.log(`isrlab is at ${url} (Ctrl-C stops it)`);
} catch (error) {
  console.error(`Cannot serve on port ${port}; set ISRLAB_PORT to another. ${String(error)}`);
  process.exitCode = 1;
}
