import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../build/paths.js";

/**
 * The npm package, as the build left it.
 * @returns {Promise<typeof import("../embed/js/api")>}
 */
export const library = () => import(pathToFileURL(join(root, "web/embed/dist/isrlab.js")).href);
