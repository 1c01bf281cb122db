// A page opened from a folder may not fetch another, which is how Sphinx quotes a search result.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;

function shuffle(holder) {
  const cards = [...holder.children];
  while (cards.length) {
    const [card] = cards.splice(Math.floor(Math.random() * cards.length), 1);
    card.open = false;
    holder.append(card);
  }
}

function showOnly(holder, lab) {
  for (const card of holder.children) card.hidden = lab !== "" && card.dataset.lab !== lab;
}

// Not sooner: going back to a page restores the chosen lab only just before this.
addEventListener("pageshow", () => {
  for (const deck of document.querySelectorAll(".deck")) {
    const holder = deck.querySelector(".cards");
    const labs = deck.querySelector("select");
    deck.querySelector(".controls").hidden = false;
    deck.querySelector("button").onclick = () => shuffle(holder);
    if (labs) (labs.onchange = () => showOnly(holder, labs.value))();
  }
});
