// One key presses whatever names it in data-key. Every page also works with no script, by Tab and Enter.
"use strict";

let marksVisited = 0;

function goToNextMark() {
  const marks = document.querySelectorAll(".text mark");
  if (!marks.length) return;
  document.querySelector("mark.visited")?.classList.remove("visited");
  const mark = marks[marksVisited++ % marks.length];
  mark.closest("details").open = true;
  mark.classList.add("visited");
  mark.scrollIntoView({ block: "center" });
}

document.addEventListener("keydown", (event) => {
  const altGraph = event.getModifierState?.("AltGraph");
  if (event.defaultPrevented || !event.key || event.isComposing || ((event.ctrlKey || event.altKey) && !altGraph) || event.metaKey) return;
  const key = event.key.toLowerCase();
  const focused = event.target;
  if (focused.matches("input, select, textarea")) {
    if (key === "escape" || (key === "enter" && focused.matches("textarea"))) {
      event.preventDefault();
      focused.blur();
    }
    return;
  }
  if (key === "enter" && focused.matches("a, button, summary")) return;
  if (key === "escape" && document.querySelector(":popover-open")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key);
  if (target) {
    event.preventDefault();
    if (event.repeat) return; // A key held down must not label the sites that follow.
    if (target.matches("input, textarea")) target.focus();
    else target.click();
  } else if (key === "j") {
    goToNextMark();
  }
});

// A slow double click outlasts the style sheet's pause, and the browser goes on counting across the two pages.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest(".screen button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.classList.contains("sent") || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if (form.method === "post") {
    // Until the next page comes, a second key would answer for the same site again.
    form.classList.add("sent");
    event.submitter?.classList.add("pressed");
    setTimeout(unlock, form.id === "decision" ? 10000 : 120000);
  }
});

function unlock() {
  for (const element of document.querySelectorAll(".sent, .pressed")) element.classList.remove("sent", "pressed");
}
addEventListener("pageshow", (event) => event.persisted && unlock());

// The demo prints a link that ends in #name:password. Browsers never send that part to a server.
const signIn = document.getElementById("sign-in");
const [, name, password] = location.hash.match(/^#(\w+):([\w-]+)$/) ?? [];
if (signIn && name) {
  history.replaceState(null, "", location.pathname + location.search);
  signIn.elements.name.value = name;
  signIn.elements.password.value = password;
  signIn.querySelector("button").focus();
}
