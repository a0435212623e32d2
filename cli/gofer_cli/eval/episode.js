
// Appended to MiniWoB's core.js, after SEED: one episode, with no timer and no reward on show.
(() => {
  const nothing = () => {};
  let over = false;
  core.startEpisode = core.createDisplay = core.canvasClear = core.countdownTimer = nothing;
  core.cover_div = document.createElement("div");

  core.endEpisode = async (reward) => {
    if (over) return;
    over = true;
    const sent = fetch("/end", { method: "POST", body: JSON.stringify(reward), keepalive: true });
    // At once, as some pages go on to colour the answer by whether it was right.
    const style = document.head.appendChild(document.createElement("style"));
    style.textContent = "body > :not(#submitted) { display: none !important } body { background: #fff }";
    await sent;
    const notice = document.body.appendChild(document.createElement("p"));
    notice.id = "submitted";
    notice.textContent = "Your answer was submitted.";
  };

  // Registered last, so that it follows the page's own onload.
  addEventListener("DOMContentLoaded", () =>
    addEventListener("load", () => {
      Math.seedrandom(SEED);
      core.startEpisodeReal();
      clearTimeout(core.EP_TIMER);
      const utterance = core.getUtterance();
      fetch(`/begin?${encodeURIComponent(utterance.utterance ?? utterance)}`);
    }),
  );
})();
