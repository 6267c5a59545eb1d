// Conveniences only: every page works without this file.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[-_]/g, " ").toLowerCase();

function enhance() {
  for (const search of all(".search")) {
    const box = search.querySelector("input");
    const choices = all(".many [data-words]", search.parentElement);
    const status = search.parentElement.querySelector(".no-match");
    search.hidden = false;
    box.addEventListener("input", () => {
      const words = folded(box.value).split(/\s+/);
      const matches = choices.filter((each) => words.every((word) => folded(each.dataset.words).includes(word)));
      const shown = new Set(matches);
      // What is ticked will be sent, so it stays in sight.
      for (const each of choices) each.hidden = !shown.has(each) && !each.control.checked;
      status.textContent = matches.length ? "" : status.dataset.text;
    });
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      choices.find((each) => !each.hidden)?.control.focus();
    });
  }

  // "None of these" and "I don't know" each rule out the other ticks, and any answer rules them out.
  for (const field of all(".field")) {
    const ticks = all("input[type=checkbox]", field);
    const isExclusive = (each) => /^(none|unknown)/.test(each.name);
    field.addEventListener("input", ({ target }) => {
      if (!isExclusive(target) && !/^(answer|term|day|month|year)/.test(target.name)) return;
      for (const each of ticks) if (each !== target && (isExclusive(each) || isExclusive(target))) each.checked = false;
    });
  }

  // A link to a field would leave its question above the top of the screen.
  for (const link of all(".summary a")) {
    link.addEventListener("click", (event) => {
      const box = document.getElementById(link.hash.slice(1));
      event.preventDefault();
      box.closest(".field").scrollIntoView();
      box.focus({ preventScroll: true });
    });
  }

  for (const item of all("[data-item]")) {
    const box = item.closest(".field").querySelector("input[type=text]");
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: item.textContent });
    button.addEventListener("click", () => {
      box.value = [box.value.replace(/[\s,]+$/, ""), item.dataset.item].filter(Boolean).join(", ");
      box.scrollLeft = box.scrollWidth;
    });
    item.replaceChildren(button);
  }
}

enhance();

// The rest is for `--author`. It redraws the page in place: a navigation would cancel a Continue that is
// under way, and put another page in the history.

const controls = (root) => all(".card input:not([type=hidden]):not([type=search])", root);
const questionIn = (root) => root.querySelector("input[name=question]")?.value;
const isChoice = (control) => ["radio", "checkbox"].includes(control.type);
const isEdited = (control) => (isChoice(control) ? control.checked !== control.defaultChecked : control.value !== control.defaultValue);
const identity = (each) => each.id || [each.tagName, each.name, isChoice(each) ? each.value : each.querySelector("summary")?.textContent].join();

function formForThisPage() {
  const again = document.getElementById("again");
  const body = again && new URLSearchParams(new FormData(again));
  // A question that is being answered stays, even if the new rules would put another first.
  if (body && controls(document).some(isEdited)) body.set("change", questionIn(document));
  return body;
}

async function freshPage() {
  const body = formForThisPage();
  const reply = await fetch(body ? document.getElementById("again").action : location.href, body ? { method: "POST", body } : {});
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

function redraw(fresh) {
  const isSameQuestion = questionIn(fresh) === questionIn(document);
  const typed = new Map(isSameQuestion ? controls(document).map((each) => [identity(each), each]) : []);
  const opened = new Set(all("details[open]").map(identity));
  const focused = document.activeElement;
  const scrolled = scrollY;
  document.title = fresh.title;
  document.body.replaceWith(fresh.body);
  enhance();
  for (const fold of all("details")) fold.open ||= opened.has(identity(fold));
  for (const control of controls(document)) {
    const old = typed.get(identity(control));
    if (!old) continue;
    Object.assign(control, isChoice(control) ? { checked: old.checked } : { value: old.value });
    if (old !== focused) continue;
    control.focus();
    if (!isChoice(control)) control.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
  scrollTo(scrollX, scrolled);
}

async function follow() {
  const review = document.querySelector("[data-watch]");
  if (!review) return;
  try {
    const stamp = await (await fetch(review.dataset.watch)).json();
    review.classList.remove("is-lost");
    if (stamp !== review.dataset.stamp) {
      const fresh = await freshPage();
      if (fresh.querySelector("[data-watch]")) redraw(fresh);
    }
  } catch {
    review.classList.add("is-lost");
  }
  setTimeout(follow, 500);
}

setTimeout(follow, 500);
