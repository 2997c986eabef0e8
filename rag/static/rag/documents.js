// Uploads dropped files one at a time, and keeps the statuses on the page current.
document.addEventListener("DOMContentLoaded", () => {
  const POLL_MILLISECONDS = 1500;
  const MOST_WATCHED = 200;
  const form = document.getElementById("docs-upload");
  const noWorker = document.getElementById("docs-no-worker");
  const SHOWN = "forjbot.uploads";
  const list = document.getElementById("docs-uploads");
  let reloading;
  let uploads = Promise.resolve();
  let unsent = 0;
  let isInUse = false;

  function element(tag, text, className = "") {
    return Object.assign(document.createElement(tag), { textContent: text, className });
  }

  async function send(file, name, bot) {
    if (file.size > Number(form.dataset.maxBytes)) return { error: form.dataset.tooLarge };
    const body = new FormData();
    body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    body.set("bot", bot);
    body.set("name", name);
    body.set("file", file);
    try {
      const response = await fetch(form.action, { method: "POST", body, headers: { Accept: "application/json" } });
      return (await response.json()).results[0];
    } catch {
      return { error: form.dataset.failed };
    }
  }

  function upload(file, name) {
    const bot = form.elements.bot.value;
    const link = element("a", name);
    const status = element("span", form.dataset.waiting, "docs-note");
    list.appendChild(element("li", "")).append(link, status);
    unsent += 1;
    clearTimeout(reloading);
    uploads = uploads.then(async () => {
      const result = await send(file, name, bot);
      unsent -= 1;
      if (!unsent && document.getElementById("changelist")) reloading = setTimeout(showInTheTable, 500);
      if (result.error) return status.replaceWith(element("span", result.error, "docs-error"));
      link.href = result.url;
      status.outerHTML = result.status; // rendered, and escaped, by the server
    });
  }

  function showInTheTable() {
    if (isInUse) return; // a reload would lose what was typed or ticked, or cancel a click on a link
    sessionStorage.setItem(SHOWN, JSON.stringify({ list: list.innerHTML, bot: form.elements.bot.value }));
    location.reload();
  }

  // A file in a dropped folder is named by its path inside it, as `forjbot ingest` names it.
  function uploadEntry(entry, name, inside) {
    if (entry.name.startsWith(".") || entry.name.startsWith("~$")) return;
    if (entry.isFile) return entry.file((file) => upload(file, name));
    const reader = entry.createReader();
    const readMore = () =>
      reader.readEntries((children) => {
        children.forEach((child) => uploadEntry(child, inside + child.name, `${inside}${child.name}/`));
        if (children.length) readMore();
      });
    readMore();
  }

  function uploadChosen(event) {
    event.stopPropagation(); // the theme takes every file input for its own widget, and fails on this one
    const input = form.elements.file;
    if (!form.reportValidity()) return;
    [...input.files].forEach((file) => upload(file, file.name));
    input.value = "";
  }

  function uploadDropped(event) {
    event.preventDefault();
    form.classList.remove("docs-dragging");
    if (!form.reportValidity()) return;
    for (const item of event.dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry) uploadEntry(entry, entry.name, "");
      else if (item.kind === "file") upload(item.getAsFile(), item.getAsFile().name);
    }
  }

  async function refresh() {
    const watched = [...document.querySelectorAll("[data-unfinished]")].slice(0, MOST_WATCHED);
    if (!watched.length) return;
    const response = await fetch(`${noWorker.dataset.statuses}?ids=${watched.map((node) => node.dataset.document)}`);
    const { statuses, has_worker: hasWorker } = await response.json();
    noWorker.hidden = hasWorker;
    for (const node of watched) node.outerHTML = statuses[node.dataset.document] ?? "";
    if (document.querySelector("[data-reload-when-finished]:not(:has([data-unfinished]))")) location.reload();
  }

  function keepRefreshing() {
    // A failed poll needs no message: the next one tries again.
    refresh().catch(() => {}).finally(() => setTimeout(keepRefreshing, POLL_MILLISECONDS));
  }

  if (form) {
    const shown = JSON.parse(sessionStorage.getItem(SHOWN));
    sessionStorage.removeItem(SHOWN);
    if (shown) [list.innerHTML, form.elements.bot.value] = [shown.list, shown.bot];
    form.addEventListener("change", uploadChosen, { capture: true });
    document.addEventListener("drop", uploadDropped);
    document.addEventListener("dragover", (event) => {
      event.preventDefault();
      form.classList.add("docs-dragging");
    });
    document.addEventListener("dragleave", () => form.classList.remove("docs-dragging"));
    document.addEventListener("input", ({ target }) => (isInUse ||= !form.contains(target)));
    window.addEventListener("beforeunload", (event) => (unsent ? event.preventDefault() : (isInUse = true)));
  }
  if (noWorker) keepRefreshing();
});
