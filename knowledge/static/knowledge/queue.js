document.getElementById("select-all")?.addEventListener("change", (event) => {
  for (const box of document.querySelectorAll("#queue input[name=selected]")) box.checked = event.target.checked;
});
