// Keeps the element marked data-live up to date, from the HTML that the server renders for it.
document.addEventListener("DOMContentLoaded", () => {
  const POLL_MS = 2000;
  const HIDDEN_POLL_MS = 15000;
  const region = document.querySelector("[data-live]");
  const offline = document.querySelector("[data-offline]");
  const title = document.title;
  const address = new URL(location.href);
  address.searchParams.set("live", "1");
  let shown = "";

  function showWaiting() {
    const waiting = Number(region.querySelector("[data-waiting]")?.dataset.waiting);
    document.title = waiting ? `(${waiting}) ${title}` : title;
  }

  function replace(html) {
    // The list is laid out from its end, so 0 means that the newest message is in view.
    const before = region.querySelector(".chat-scroll");
    const fromTop = before && before.scrollTop < -20 ? before.scrollHeight + before.scrollTop : null;
    region.innerHTML = html;
    const after = region.querySelector(".chat-scroll");
    if (after && fromTop !== null) after.scrollTop = fromTop - after.scrollHeight;
    showWaiting();
  }

  async function poll() {
    try {
      const response = await fetch(address, { redirect: "error", signal: AbortSignal.timeout(10000) });
      if (!response.ok) throw new Error(response.statusText);
      const html = await response.text();
      if (html !== shown) replace((shown = html));
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
    setTimeout(poll, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  }

  document.querySelector("#reply textarea")?.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
  });
  showWaiting();
  poll();
});
