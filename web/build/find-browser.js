// Prints the path of the Chromium that the tests would use, or fails.

import { findChromium } from "./browsers.js";

const path = findChromium();
if (path) console.log(path);
else process.exitCode = 1;
