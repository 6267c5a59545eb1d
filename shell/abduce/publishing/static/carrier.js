// Carries each form to Python in a worker, and shows the page that comes back. It knows nothing of questions.
// `all`, `enhance`, `redraw` and `formForThisPage` are in abduce.js.
"use strict";

{
  const launch = JSON.parse(document.getElementById("launch").textContent);
  const root = new URL(launch.root, location).href;
  const PATIENCE_MS = 300;
  const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
  let worker, started, isReady = false;
  // Which rules Python has. A page that others drew is drawn again.
  let rules = launch.rules;
  // The entry of the history that is in view: its page, the form that led there, and how its controls were left.
  let shown;
  // Counts what the visitor does, so that a reply is dropped once they have moved on.
  let turn = 0;

  // A frame in another site may be denied this, and works without it.
  async function keepForOffline() {
    try {
      await navigator.serviceWorker.register(new URL(launch.offline, root));
    } catch {}
  }

  // Python

  function send(...call) {
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => {
        port1.close();
        "error" in data ? reject(new Error(data.error)) : resolve(data.result);
      };
      worker.postMessage(call, [port2]);
    });
  }

  function startPython() {
    return new Promise((resolve, reject) => {
      // Only a worker that is made from a blob is held to the page's content security policy.
      const script = `import ${JSON.stringify(new URL(launch.python.worker, root))};`;
      worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), { type: "module" });
      worker.onerror = (event) => reject(new Error(event.message ?? `${launch.python.worker} is missing, or is not served as JavaScript`));
      send("start", root, launch.python).then(resolve, reject);
    });
  }

  async function python(method, ...values) {
    await started;
    return send("python", method, ...values);
  }

  // Each language has a folder of its own.
  async function respond(form, address = location) {
    const folder = decodeURIComponent(new URL(address).pathname.split("/").at(-2));
    const [body, , type, fileName] = await python("respond", JSON.stringify(form), folder);
    return { body, type, fileName };
  }

  // Notices

  function notify(text, after, detail) {
    document.getElementById("notice")?.remove();
    const notice = Object.assign(document.createElement("div"), { id: "notice", className: "banner", role: "alert", textContent: text });
    if (detail) notice.append(Object.assign(document.createElement("p"), { className: "hint", lang: "en", textContent: detail }));
    if (after?.isConnected) after.after(notice);
    else document.querySelector("main").prepend(notice);
    notice.scrollIntoView({ block: "nearest" });
  }

  function fail(error) {
    console.error(error);
    const lastLine = error.message.trim().split("\n").at(-1);
    if (location.protocol === "file:") notify(launch.words.from_file);
    else notify(isReady ? launch.words.failed : launch.words.not_started, null, lastLine);
  }

  // Pages and the history

  const adjustable = () => all("input:not([type=hidden], [type=file], [type=search]), select, textarea, details");
  const settingOf = (each) => (each.tagName === "DETAILS" ? "open" : ["radio", "checkbox"].includes(each.type) ? "checked" : "value");

  function remember() {
    shown.left = adjustable().map((each) => each[settingOf(each)]);
    // Safari limits how often this may be done.
    try {
      history.replaceState(shown, "");
    } catch {}
  }

  function show(entry) {
    const page = parsed(entry.html);
    shown = entry;
    document.title = page.title;
    for (const name of ["lang", "dir"]) document.documentElement[name] = page.documentElement[name];
    document.body.replaceWith(page.body);
    enhance();
    if (entry.left) adjustable().forEach((each, at) => (each[settingOf(each)] = entry.left[at]));
  }

  function go(html, form, address, drawnBy = rules) {
    remember();
    const entry = { id: Math.random(), html, form, rules: drawnBy };
    history.pushState(entry, "", address);
    show(entry);
    // As after a navigation, so that a screen reader starts on the new page.
    const target = document.getElementById(location.hash.slice(1));
    const focused = document.querySelector("[autofocus]") ?? Object.assign(target ?? document.querySelector("main"), { tabIndex: -1 });
    scrollTo(0, 0);
    target?.scrollIntoView();
    focused.focus({ preventScroll: !focused.autofocus });
  }

  function withoutCase(html) {
    const { body } = parsed(html);
    for (const each of all("[name=case]", body)) each.remove();
    return body.innerHTML;
  }

  // Brings a page up to date that other rules drew, or that was drawn on the day of publication.
  async function refresh() {
    if (!rules || shown.rules?.stamp === rules.stamp) return;
    const [mine, entry, drawnBy] = [turn, shown, rules];
    const isOther = entry.rules && entry.rules.identity !== rules.identity;
    const again = formForThisPage();
    const form = isOther ? null : again ? [...again] : entry.form;
    const { body } = await respond(form);
    if (mine !== turn || entry !== shown) return;
    document.getElementById("notice")?.remove();
    const isChanged = withoutCase(body) !== withoutCase(entry.html ?? "");
    Object.assign(entry, { html: body, form, rules: drawnBy, left: null });
    if (isOther) show(entry);
    else if (isChanged) redraw(parsed(body));
    document.documentElement.lang = parsed(body).documentElement.lang;
    remember();
  }

  function save({ body, type, fileName }) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([body], { type })), download: fileName });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  async function carry(form, address, pressed) {
    const mine = ++turn;
    if (!isReady && launch.first && !form?.length) {
      go(form ? launch.first : launch.start, form, address, null);
      return refresh();
    }
    const waiting = setTimeout(() => {
      if (mine !== turn) return;
      document.body.ariaBusy = true;
      if (!isReady) notify(launch.words.waiting, pressed?.closest(".actions") ?? pressed);
    }, PATIENCE_MS);
    try {
      const reply = await respond(form, address);
      if (mine !== turn) return;
      document.getElementById("notice")?.remove();
      reply.fileName ? save(reply) : go(reply.body, form, address);
    } finally {
      clearTimeout(waiting);
      document.body.ariaBusy = null;
    }
  }

  async function submit(event) {
    event.preventDefault();
    const { target, submitter } = event;
    const address = new URL(submitter?.getAttribute("formaction") ?? target.getAttribute("action"), location);
    const read = async ([name, value]) => [name, value instanceof File ? await value.slice(0, launch.mostBytes + 1).text() : value];
    await carry(await Promise.all([...new FormData(target, submitter)].map(read)), address, submitter);
  }

  // A link to this advisor's start would otherwise load Python again.
  async function follow(event) {
    const link = event.target.closest("a[href]");
    if (link?.href !== new URL("./", location).href || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await carry(null, link.href, link);
  }

  async function revisit({ state }) {
    // A link within the page has made this entry.
    if (!state) return remember();
    if (state.id === shown.id) return;
    turn++;
    show(state);
    await refresh();
  }

  function begin() {
    started = startPython();
    started.then(() => {
      isReady = true;
      document.documentElement.dataset.ready = "";
      // After any answer that is waiting.
      setTimeout(() => python("rehearse").catch(console.error).then(keepForOffline));
    }, fail);
    const earlier = history.state;
    if (earlier?.form) show(earlier);
    else shown = { id: earlier?.id ?? Math.random(), html: launch.start, form: null, rules };
    if (rules && shown.rules && shown.rules.stamp !== rules.stamp) notify(launch.words.waiting);
    remember();
    refresh().catch(fail);
    for (const [type, handle] of Object.entries({ submit, click: follow, popstate: revisit })) addEventListener(type, (event) => handle(event).catch(fail));
    for (const type of ["change", "beforeunload"]) addEventListener(type, remember);
  }

  // For the playground, which has this page in a frame. It gives the review of the text.
  window.editRules = async (identity, name, text, edits) => {
    for (const code of await python("languages", text)) if (Object.hasOwn(launch.languages, code)) await send("unpack", launch.languages[code]);
    const [stamp, review] = await python("edit", identity, name, text, JSON.stringify(edits));
    rules = { identity, stamp: `${identity} ${stamp}` };
    await refresh().catch(fail);
    return review;
  };

  if (launch.python) begin();
  else if (!launch.redirect) keepForOffline();
}
