// Narrows a long list of answers to those that match what is typed. Enter gives the best, and the arrows move on.
"use strict";

(() => {
  const finder = document.getElementById("finder");
  if (!finder) return;
  const wordsOf = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const answers = [...document.querySelectorAll(".answers button")].map((button) => {
    const name = wordsOf(button.querySelector("span").textContent);
    return { button, name, all: [...name, ...wordsOf(`${button.dataset.also} ${button.title}`)] };
  });
  let found = [];
  let place = 0;

  // Lower is better: the start of the name, then any word of the name, then its group or definition.
  function rank({ name, all }, typed) {
    const holds = (words) => typed.every((start) => words.some((word) => word.startsWith(start)));
    if (!holds(all)) return null;
    if (name.join(" ") === typed.join(" ")) return 0;
    return !holds(name) ? 3 : name[0].startsWith(typed[0]) ? 1 : 2;
  }

  function highlight() {
    for (const { button } of answers) button.classList.toggle("best", button === found[place]?.button);
    found[place]?.button.scrollIntoView({ block: "nearest" });
  }

  function narrow() {
    const typed = wordsOf(finder.value);
    for (const answer of answers) {
      answer.rank = typed.length ? rank(answer, typed) : 0;
      answer.button.hidden = answer.rank === null;
      answer.button.style.order = answer.rank;
    }
    found = typed.length ? answers.filter(({ rank }) => rank !== null).sort((a, b) => a.rank - b.rank) : [];
    place = 0;
    highlight();
  }

  finder.addEventListener("input", narrow);
  finder.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const agree = !finder.value && /^[12]$/.test(event.key) && document.querySelector(`[data-key="${event.key}"]`);
    if (event.key === "Escape") {
      finder.value = "";
      narrow();
    } else if (step && found.length) {
      event.preventDefault();
      place = (place + step + found.length) % found.length;
      highlight();
    } else if (agree || (event.key === "Enter" && !event.isComposing)) {
      event.preventDefault();
      if (!event.repeat) (agree || found[place]?.button)?.click();
    }
  });
  narrow(); // Something may have been typed before this script ran.
})();
