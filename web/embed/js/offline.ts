// The first script of the offline file. It answers the page's requests for its own files from copies kept inside it.

/** Gzipped, then in base64, by path in the site. */
type Files = Record<string, string>;

/** Also runs in workers, as text, so it may use nothing from outside itself. */
function serveFiles(files: Files, nameOf: (url: string) => string) {
  const realFetch = fetch;
  globalThis.fetch = async (input, init) => {
    const name = nameOf(input instanceof Request ? input.url : String(input));
    const packed = files[name];
    if (packed === undefined) return realFetch(input, init);
    const binary = atob(packed);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
    const body = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(body, { headers: { "content-type": name.endsWith(".wasm") ? "application/wasm" : "" } });
  };
}

const source = `<!doctype html>\n${document.documentElement.outerHTML}`;
const { files, worker } = JSON.parse(document.getElementById("isrlab-files")!.textContent!) as {
  files: Files;
  worker: string;
};
const folder = new URL(".", location.href).href;

/** The figure's scripts are bundled into the page here, so they look for their files beside it. */
function nameOf(url: string) {
  const name = new URL(url, folder).href.replace(folder, "").replace(/[?#].*/, "");
  return name in files ? name : `isrlab/${name}`;
}

serveFiles(files, nameOf);

// The zip that the Embed dialog makes holds this very file.
const fetchFile = fetch;
globalThis.fetch = async (input, init) =>
  nameOf(String(input)) === "isrlab/app.html" ? new Response(source) : fetchFile(input, init);

globalThis.Worker = class extends Worker {
  constructor() {
    const own = JSON.stringify({ "worker.wasm": files["worker/worker.wasm"] });
    const address = URL.createObjectURL(new Blob([`(${serveFiles})(${own}, String);${worker}`]));
    super(address);
    setTimeout(() => URL.revokeObjectURL(address), 10_000);
  }
};

export {};
