// The playground's editor. It keeps and shares texts; Python, in the frame, loads, checks and runs them.
"use strict";

const byId = (id) => document.getElementById(id);
const [menu, editor, frame, findings] = ["menu", "text", "consultation", "findings"].map(byId);
const PAUSE_MS = 300;
const MOST_BYTES = 2_000_000;
// Other playgrounds may share this origin, and its storage.
const SHELF = `abduce ${new URL("./", location).pathname} `;

// By identity. A file has a `name`, its `original`, and any edited `text`. One from a link or a disk has an `origin`.
const files = new Map(JSON.parse(byId("examples").textContent).map(([name, original]) => [name, { name, original }]));
let identity;
const textOf = (file) => file.text ?? file.original;

function tell(words, link = "") {
  byId("message").hidden = !words;
  byId("message").firstChild.textContent = words;
  Object.assign(byId("link"), { value: link, hidden: !link });
}

// Storage

function restore() {
  try {
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(SHELF)).sort()) {
      const [id, kept] = [key.slice(SHELF.length), JSON.parse(localStorage[key])];
      // An edit stays in the menu even if its example is no longer published.
      files.set(id, { ...kept, ...(files.has(id) && { original: files.get(id).original }) });
    }
  } catch {}
}

function store(id) {
  const file = files.get(id);
  try {
    if (file?.origin || file?.text !== undefined) localStorage.setItem(SHELF + id, JSON.stringify(file));
    else localStorage.removeItem(SHELF + id);
    return true;
  } catch {
    tell("This browser will not keep your edits. Download the file before you leave.");
    return false;
  }
}

// Or the next key pressed in this tab would undo all that was typed in the other.
function followOtherTab({ key, newValue }) {
  if (newValue === null && files.has(key?.slice(SHELF.length))) files.get(key.slice(SHELF.length)).text = undefined;
  restore();
  editor.value === textOf(files.get(identity)) ? draw() : choose(identity);
}

// Links

async function piped(bytes, through) {
  let size = 0;
  const limit = new TransformStream({ transform: (chunk, out) => ((size += chunk.length) > MOST_BYTES ? out.error() : out.enqueue(chunk)) });
  return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(through).pipeThrough(limit)).arrayBuffer());
}

const decoded = (bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes);

// Its checksum tells a link that was cut short.
async function packed(text) {
  const bytes = await piped(text, new CompressionStream("deflate"));
  return btoa(Array.from(bytes, (each) => String.fromCharCode(each)).join("")).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpacked(code) {
  const bytes = Uint8Array.from(atob(code.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
  return decoded(await piped(bytes, new DecompressionStream("deflate")));
}

async function share() {
  const link = new URL(`#${new URLSearchParams({ name: files.get(identity).name, text: await packed(editor.value) })}`, location).href;
  tell("This link holds the text. Copy it:", link);
  byId("link").select();
  await navigator.clipboard?.writeText(link).then(() => tell("This link holds the text, and has been copied.", link), () => {});
}

async function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [first] = files.keys();
  tell("");
  if (asked.has("text")) {
    const text = await unpacked(asked.get("text")).catch(() => null);
    if (text !== null) return take(asked.get("name") ?? "", text, "from a link");
    // An example in its place could be taken for what was sent.
    take("empty", "", "from a link");
    return tell("This link is damaged or cut short, so its text cannot be read. Ask for it again.");
  }
  const id = asked.get("file") ?? first;
  choose(files.has(id) ? id : first);
  if (!files.has(id)) tell("This browser does not have the file that the address names. To send someone a text, use Share.");
}

// Files

// Beside the others, so that it replaces no edit.
function take(name, text, origin) {
  const stem = name.replace(/\.kb$/i, "").replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 60) || "shared";
  const file = { name: `${stem}.kb`, original: text.replace(/\r\n?/g, "\n"), origin };
  const id = [...files.keys()].find((each) => JSON.stringify(files.get(each)) === JSON.stringify(file)) ?? String(Date.now());
  files.set(id, file);
  choose(id, store(id));
}

function choose(id, isKept = true) {
  identity = id;
  if (isKept) history.replaceState(null, "", `#${new URLSearchParams({ file: id })}`);
  editor.value = textOf(files.get(id));
  editor.setSelectionRange(0, 0);
  editor.scrollTo(0, 0);
  byId("marks").replaceChildren();
  draw();
  check();
}

function edited() {
  const file = files.get(identity);
  file.text = editor.value === file.original ? undefined : editor.value;
  tell("");
  store(identity);
  draw();
  check(PAUSE_MS);
}

function draw() {
  const label = (file) => [file.name, file.origin, file.text !== undefined && "edited"].filter(Boolean).join(", ");
  menu.replaceChildren(...[...files].map(([id, file]) => new Option(label(file), id, false, id === identity)));
  const { text, origin } = files.get(identity);
  Object.assign(byId("reset"), { textContent: origin && text === undefined ? "Remove" : "Reset", disabled: !origin && text === undefined });
  byId("numbers").textContent = editor.value.split("\n").map((_, at) => at + 1).join("\n");
}

async function openFile({ target }) {
  const [file] = target.files;
  try {
    if (file.size > MOST_BYTES) return tell(`${file.name} is larger than the limit of ${MOST_BYTES / 1e6} MB.`);
    const text = decoded(await file.arrayBuffer());
    tell("");
    take(file.name, text, "from this device");
  } catch {
    tell(`${file.name} is not UTF-8 text: save it with the encoding UTF-8.`);
  } finally {
    target.value = "";
  }
}

function download() {
  const href = `data:application/octet-stream,${encodeURIComponent(editor.value.toWellFormed())}`;
  Object.assign(document.createElement("a"), { href, download: files.get(identity).name }).click();
}

function reset() {
  const file = files.get(identity);
  const isEdited = file.text !== undefined;
  if (!confirm(isEdited ? `Throw away your edits to ${file.name}?` : `Remove ${file.name} from the menu?`)) return;
  if (isEdited) file.text = undefined;
  else files.delete(identity);
  tell("");
  store(identity);
  choose(isEdited ? identity : [...files.keys()][0]);
}

// The review

let timer, checking = Promise.resolve(), latest = 0;

// One at a time. A text that is out of date by its turn is passed over.
function check(pause = 0) {
  const mine = ++latest;
  findings.ariaBusy = true;
  clearTimeout(timer);
  timer = setTimeout(() => (checking = checking.then(() => mine === latest && review(mine))), pause);
}

async function review(mine) {
  // A file may include another that has been edited.
  const edits = Object.fromEntries([...files].filter(([, file]) => !file.origin && file.text !== undefined).map(([id, file]) => [id, file.text]));
  try {
    // The frame's loading brings another check.
    if (location.protocol === "file:" || !frame.contentWindow.editRules) return;
    const html = await frame.contentWindow.editRules(identity, files.get(identity).name, editor.value, edits);
    if (mine !== latest) return;
    findings.innerHTML = html;
  } catch (error) {
    findings.textContent = `This could not be checked. ${error.message.trim().split("\n").at(-1)}`;
  }
  findings.ariaBusy = null;
  // The gravest come first in the review, and must lie on top.
  byId("marks").replaceChildren(...[...findings.querySelectorAll(".remark:has([data-line])")].reverse().map(markFor));
}

function markFor(remark) {
  const mark = Object.assign(document.createElement("div"), { className: remark.classList[1] });
  mark.style.setProperty("--line-number", remark.querySelector("[data-line]").dataset.line);
  return mark;
}

function goToLine({ target }) {
  if (!target.dataset.line) return;
  const lines = editor.value.split("\n").slice(0, target.dataset.line);
  const end = lines.join("\n").length;
  editor.focus();
  editor.setSelectionRange(end, end);
  editor.scrollTop = (lines.length - 0.5) * parseFloat(getComputedStyle(editor).lineHeight) - editor.clientHeight / 2;
}

editor.oninput = edited;
editor.onscroll = () => (byId("backdrop").style.translate = `0 ${-editor.scrollTop}px`);
menu.onchange = () => (tell(""), choose(menu.value));
findings.onclick = goToLine;
byId("open").onclick = () => byId("file").click();
byId("file").onchange = openFile;
byId("download").onclick = download;
byId("share").onclick = share;
byId("reset").onclick = reset;
onhashchange = followAddress;
onstorage = followOtherTab;
restore();
followAddress();
if (location.protocol === "file:") findings.textContent = "This page cannot run from a file. Put its folder on a web server.";
frame.onload = () => identity && check();
