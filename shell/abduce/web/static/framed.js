// For a page in another site's frame. It tells that site its height, and nothing else.
"use strict";

if (parent !== window) {
  const page = document.documentElement;
  const tell = (isNewPage) => parent.postMessage({ abduce: "height", height: Math.ceil(page.getBoundingClientRect().height), isNewPage }, "*");
  page.classList.add("framed");
  new ResizeObserver(() => tell(false)).observe(page);
  // Without the focus, nobody has pressed anything here. A page with a fragment scrolls to that.
  const arrive = () => tell(document.hasFocus() && !location.hash);
  addEventListener("load", arrive);
  new MutationObserver(arrive).observe(page, { childList: true });
  // Most sites refuse to be framed.
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]:not([target])");
    if (link?.protocol.startsWith("http") && link.origin !== origin) link.target = "_blank";
  });
}
