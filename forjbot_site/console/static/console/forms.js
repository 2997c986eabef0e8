// A form is sent once, and what was typed into it outlives an ended session.
document.addEventListener("DOMContentLoaded", () => {
  const DRAFT = "forjbot.draft";
  const BUSY_MILLISECONDS = 3000; // a form that gives a file leaves the page open
  const notice = document.getElementById("draft-restored");
  const isSaving = (form) => form?.getAttribute("method")?.toLowerCase() === "post";
  const namesakes = (name) => [...document.getElementsByName(name)];
  const stored = JSON.parse(sessionStorage.getItem(DRAFT));
  const draft = { page: location.pathname, user: notice?.dataset.user, fields: {}, interrupted: false };
  let sentAt = null;

  function keep(field) {
    const place = JSON.stringify([field.name, namesakes(field.name).indexOf(field)]);
    draft.fields[place] = { value: field.value, checked: field.checked };
    sessionStorage.setItem(DRAFT, JSON.stringify(draft));
  }

  function restore() {
    for (const [place, { value, checked }] of Object.entries(stored.fields)) {
      const [name, index] = JSON.parse(place);
      const field = namesakes(name)[index];
      if (field) keep(Object.assign(field, ["checkbox", "radio"].includes(field.type) ? { checked } : { value }));
    }
    notice.hidden = false;
  }

  if (!notice) {
    // The sign-in page, or one that says why the form was refused.
    if (stored) sessionStorage.setItem(DRAFT, JSON.stringify({ ...stored, interrupted: true }));
    return;
  }
  sessionStorage.removeItem(DRAFT);
  if (stored?.interrupted && stored.page === draft.page && stored.user === draft.user) restore();

  document.addEventListener("input", ({ target }) => {
    // The eye button turns a secret's field into a plain one, so its type alone does not tell.
    const isKept = !/password|file/.test(`${target.type} ${target.autocomplete}`);
    if (!isSaving(target.form) || !target.name || !isKept) return;
    [target, ...namesakes("seen")].forEach(keep);
  });
  document.addEventListener("submit", (event) => {
    if (!isSaving(event.target)) return;
    if (sentAt && Date.now() - sentAt < BUSY_MILLISECONDS) return event.preventDefault();
    sentAt = Date.now();
    event.target.setAttribute("autocomplete", "off"); // or Back would fill in what has been sent
  });
  window.addEventListener("pageshow", (event) => event.persisted && sentAt && location.replace(location.href.split("#")[0]));
});
