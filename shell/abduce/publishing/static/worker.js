// Runs Python away from the page, and passes calls to publishing/device.py.
const FOLDER = "/site";
const unpacked = new Map();
let root, pyodide, device, queue = Promise.resolve();

const addressOf = (name) => new URL(name, root).href;

async function download(name) {
  const reply = await fetch(addressOf(name)).catch(() => null);
  if (!reply?.ok) throw new Error(`${name}: ${reply?.status ?? "no connection"}`);
  return reply;
}

const bytesOf = async (name) => (await download(name)).arrayBuffer();
const unpack = (bytes) => pyodide.unpackArchive(bytes, "zip", { extractDir: FOLDER });

async function unzipped(name) {
  const { body } = await download(name);
  return new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

// Pyodide waits for ever if one of its own downloads fails or has the wrong type, so it is handed them.
async function startPyodide(python) {
  const [{ loadPyodide }, module, wasm, library] = await Promise.all([
    import(addressOf(python.loader)),
    import(addressOf(python.module)),
    unzipped(python.wasm).then((bytes) => WebAssembly.compile(bytes)),
    bytesOf(python.library),
  ]);
  const ownFetch = fetch;
  self.fetch = async (address, ...rest) => (String(address).startsWith(addressOf("held/")) ? new Response(library) : ownFetch(address, ...rest));
  return new Promise((resolve, reject) => {
    WebAssembly.instantiateStreaming = (_, imports) => WebAssembly.instantiate(wasm, imports).then((instance) => ({ instance, module: wasm }), reject);
    const options = { indexURL: addressOf("held/"), packageBaseUrl: addressOf("held/"), lockFileContents: python.lock, createPyodideModule: module.default };
    loadPyodide({ ...options, jsglobals: Object.create(null) }).then(resolve, reject);
  });
}

const calls = {
  async start(address, python) {
    root = address;
    let archives;
    [pyodide, ...archives] = await Promise.all([startPyodide(python), ...python.archives.map(bytesOf)]);
    archives.forEach(unpack);
    device = pyodide.runPython(`
import gc, sys
sys.path.insert(0, "${FOLDER}")
sys.dont_write_bytecode = True
gc.disable()
from abduce.publishing.device import start
device = start("${FOLDER}")
gc.freeze()
gc.enable()
device`);
  },
  async unpack(name) {
    if (!unpacked.has(name)) unpacked.set(name, unpack(await bytesOf(name)));
  },
  python(method, ...values) {
    const result = device[method](...values);
    if (!result?.toJs) return result;
    try {
      return result.toJs();
    } finally {
      result.destroy();
    }
  },
};

// One at a time and in order, so that an answer that is given while Python loads waits for it.
onmessage = ({ data: [call, ...values], ports: [port] }) => {
  queue = queue.then(async () => {
    try {
      port.postMessage({ result: await calls[call](...values) });
    } catch (error) {
      port.postMessage({ error: String(error?.message ?? error) });
    }
  });
};
