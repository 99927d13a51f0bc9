// What must work before the wasm has arrived, and after it has died.

// The still of the opening scene stands in for the page only where that scene is what will open.
try {
  const isPlain = !location.search && !location.hash && localStorage.getItem("isrlab.1.detail") !== "everything";
  document.documentElement.classList.toggle("opens-plain", isPlain);
} catch {
  // Storage may be forbidden; the notice is shown.
}

// Yew empties the page before it draws, and may let a frame pass in between. So the still stays on top until then.
addEventListener("DOMContentLoaded", () => {
  const app = document.getElementById("app");
  if (!app || !document.documentElement.classList.contains("opens-plain")) return;
  const cover = Object.assign(document.createElement("div"), { className: "cover", inert: true, ariaHidden: "true" });
  const still = [...app.children];
  const uncover = () => {
    observer.disconnect();
    cover.remove();
  };
  const observer = new MutationObserver(() => {
    if (app.querySelector(".stage > .scene")) return uncover();
    if (still[0]?.isConnected) return;
    cover.append(...still);
    app.after(cover);
    // A reload may bring back a text with an error, and so no stage.
    setTimeout(uncover, 500);
  });
  observer.observe(app, { childList: true, subtree: true });
});

/** @param {unknown} error */
function failed(error) {
  const [loading, app, crash] = ["loading", "app", "crash"].map((id) => document.getElementById(id));
  if (loading) {
    document.documentElement.classList.remove("opens-plain");
    loading.textContent = `It could not start. It needs WebAssembly, and all of its files. (${error})`;
  } else if (app && crash && error instanceof WebAssembly.RuntimeError) {
    app.remove();
    crash.hidden = false;
  }
}

// A script that cannot be loaded tells only its own element, so that error must be caught on its way down.
addEventListener(
  "error",
  (event) => failed(event.target instanceof HTMLScriptElement ? "Its script could not be loaded." : event.error),
  { capture: true },
);
addEventListener("unhandledrejection", (event) => failed(event.reason));
