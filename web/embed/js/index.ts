// isrlab.js: defines <isr-lab>, and exports what api.d.ts promises.

import { IsrLabElement } from "./element";

export { IsrLabElement };
export { link, simulate, svg } from "./headless";
export { ScenarioError } from "./scenario";

// A server has no registry, and a page may load this script from two addresses.
if (globalThis.customElements && !customElements.get("isr-lab")) customElements.define("isr-lab", IsrLabElement);
