const ask = document.getElementById("ask");
if (ask) {
  document.getElementById("bot").addEventListener("change", (event) => event.target.form.submit());
  ask.addEventListener("submit", () => ask.setAttribute("aria-busy", "true"));
  ask.elements.text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      if (!ask.hasAttribute("aria-busy")) ask.requestSubmit();
    }
  });
  ask.scrollIntoView({ block: "end" });
}
