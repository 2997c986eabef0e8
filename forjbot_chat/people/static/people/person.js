// Open the conversation at the marked message, or else at its end.
const transcript = document.querySelector(".transcript[data-scroll]");
if (transcript) {
  new ResizeObserver((_, observer) => {
    if (!transcript.clientHeight) return; // the page is hidden until the theme has loaded
    const marked = transcript.querySelector(".marked");
    transcript.scrollTop = marked ? marked.offsetTop - transcript.clientHeight / 3 : transcript.scrollHeight;
    observer.disconnect();
  }).observe(transcript);
}
