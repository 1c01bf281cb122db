// Draws the page. Only `html` takes markup, and only what Python has made inert.

const ITEM_KEYS = "123456789uiop";
const COMMENT_KEYS = "qwerty";
const CHOICE_KEYS = "zxv";
const MOST_LIKES = 30;
const WAITS = {
  unmarked: "Not marked",
  review: "For review",
  changed: "Changed since it was marked",
  clash: "Two markers differ",
};

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, unknown>} properties
 * @param {...(Node | string)} children */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties).append(...children);
  return element;
}

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (part(id));
/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (part(id));
/** @param {string} inert */
const html = (inert, className = "") => make("div", { innerHTML: inert, className });
/** @param {number} points */
const rounded = (points) => String(Math.round(points * 100) / 100);
/** @param {number} count @param {string} thing */
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
/** @param {Answer} answer */
const label = (answer) => (page.names && answer.name) || `Answer ${answer.paper.slice(0, 4)}`;
/** @param {Given} given */
const byline = (given) =>
  `${given.who}, ${new Date(given.when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;

/** @param {string | undefined} key @param {() => void} onclick @param {boolean} isOn
 * @param {...(Node | string)} children */
function keyed(key, onclick, isOn, ...children) {
  const button = make("button", { onclick, ariaPressed: String(isOn) }, ...children);
  button.prepend(make("kbd", {}, key ?? ""));
  button.dataset.key = key;
  return button;
}

/** Leaves what is unchanged in place, so that news from the server never spoils a click.
 * @param {string} id @param {HTMLElement[]} children */
function fill(id, children) {
  const old = part(id).children;
  const isSame = old.length === children.length && children.every((c, n) => c.isEqualNode(old[n]));
  if (!isSame) part(id).replaceChildren(...children);
}

/** Stays until it is dismissed. @param {string} text @param {() => void} [onclick] */
function notice(text, onclick) {
  const row = make("p", {}, text, " ");
  if (onclick) row.append(make("button", { onclick }, "Show"), " ");
  row.append(make("button", { onclick: () => row.remove() }, "Dismiss"));
  part("notices").append(row);
}

function showSaving() {
  const count = unsentCount();
  const unsent = counted(count, "change");
  const sending = start.address ? `Saving ${unsent}…` : `${unsent} to send`;
  const done = start.address ? "All saved" : "Nothing new to send";
  const drafts = page.pile?.answers.filter(page.pile.hasDraft).length;
  part("saving").textContent =
    (count ? sending : done) + (drafts ? `; ${counted(drafts, "draft")} not entered` : "");
  const where = Shelf.works ? "This browser keeps them, and tries again." : "";
  part("failure").textContent = [
    page.failure && (count ? `NOT SAVED: ${unsent}. ${page.failure} ${where}` : page.failure),
    Shelf.works
      ? ""
      : "This browser cannot keep marks. Closing the tab loses any that are not sent.",
  ]
    .join(" ")
    .trim();
}

function showHeader() {
  const { sheet, pile } = page;
  const options = sheet.headings.map(({ id, title }) => {
    const waiting = waitingIn(id);
    return new Option(waiting ? `${title} (${waiting} to do)` : title, id);
  });
  if (sheet.holds.length) options.push(new Option(`Held hand-ins (${sheet.holds.length})`, ""));
  fill("question", options);
  field("question").value = pile?.question.id ?? "";
  part("progress").textContent = [
    pile ? `${page.at + 1} of ${pile.answers.length}` : "",
    sheet.ungraded ? `${counted(sheet.ungraded, "hand-in")} not graded yet, so not here` : "",
  ]
    .filter(Boolean)
    .join("; ");
  part("who").textContent = marker();
  part("names").ariaPressed = String(page.names);
  showSaving();
}

/** @param {Sitting} sitting */
function showAnswer({ pile, answer }) {
  const version = pile.question.versions[answer.version];
  const shown = `${pile.question.id} ${answer.version}`;
  if (part("prompt").dataset.shown !== shown) {
    part("prompt").dataset.shown = shown;
    part("prompt").replaceChildren(html(version.prompt_html));
    part("model").replaceChildren(html(version.model_html || "<p>There is none.</p>"));
  }
  const facts = [
    label(answer),
    Object.keys(pile.question.versions).length > 1 ? answer.version : "",
    answer.members > 1 ? `for a group of ${answer.members}` : "",
  ];
  part("label").textContent = facts.filter(Boolean).join(" · ");
  Object.assign(part("notebook"), { href: start.formgrader + answer.paper });
  const blank = "<p><em>Nothing was written here.</em></p>";
  const texts = [html(answer.html || blank, "now")];
  if (answer.earlier_html !== null) {
    texts.unshift(html(answer.earlier_html || blank, "earlier"));
    texts[0].prepend(make("h3", {}, "As it was marked"));
    texts[1].prepend(make("h3", {}, "As it is now"));
  }
  part("answer").dataset.paper = answer.paper;
  part("answer").replaceChildren(...texts);
  part("verdict").replaceChildren(html(answer.verdict_html));
  for (const id of ["choices", "items", "shortcuts", "comments"]) fill(id, []);
  part("work").scrollTop = 0;
  for (const coming of pile.answers.slice(page.at + 1, page.at + 3)) html(coming.html); // its pictures
}

/** @param {Sitting} sitting */
function showLikes({ pile, answer, likes }) {
  const waiting = pile.likes(answer).length;
  part("like-count").textContent = `${page.together ? "Hide" : "Show"} like answers (${waiting})`;
  part("tick-all").hidden = !likes.length;
  const rows = likes.map((like) => {
    const box = make("input", { type: "checkbox", checked: like.ticked });
    box.onchange = () => {
      like.ticked = box.checked;
      box.blur();
      redraw();
    };
    const same = like.answer.text === answer.text ? " (the same text)" : "";
    const name = make("strong", {}, ` ${label(like.answer)}${same}`);
    return make("label", {}, box, name, html(like.answer.html));
  });
  part("likes").replaceChildren(...rows);
}

/** Whose mark this is, and what others have done since it was shown. @param {Sitting} sitting */
function showStatus({ pile, answer, draft }) {
  const state = pile.state(answer);
  const waits = pile.waits(answer);
  const given = pile.own.get(answer.paper) ?? (state.in_force ? state.given : null);
  const lines = [waits ? `${WAITS[waits]}.` : ""];
  const text = given?.text === answer.text ? "Marked" : "An earlier text was marked";
  if (given) lines.push(`${text} by ${byline(given)}.`);
  else if (state.given) lines.push(`Changed elsewhere, after ${byline(state.given)}.`);
  else if (state.manual !== null) lines.push("Marked in Formgrader or by a command.");
  else if (!waits) lines.push("Marked automatically.");
  const isOvertaken = ![state.token, given?.id].includes(draft.base);
  if (isOvertaken) lines.unshift("This changed while you looked; another mark will clash.");
  const beside = page.others.filter(
    (o) => o.paper === answer.paper && o.question === pile.question.id,
  );
  for (const other of beside) lines.push(`${other.who} has this open too.`);
  part("status").textContent = lines.join(" ").trim();
  part("status").classList.toggle("warning", isOvertaken || ["changed", "clash"].includes(waits));
}

/** The marks to choose between, for a clash or a changed answer. @param {Sitting} sitting */
function choices({ pile, answer, draft, offers }) {
  return offers.map(({ points, by }, place) => {
    const keys = points.items.map((id) => ITEM_KEYS[pile.items.findIndex((s) => s.item.id === id)]);
    const items = keys.length ? ` (item ${keys.sort().join(", ")})` : "";
    const said = `${counted(Number(rounded(pile.score(answer, points))), "point")}${items}, by ${by}`;
    const isOn = draft.decided && JSON.stringify(pointsOf(draft)) === JSON.stringify(points);
    const words = make("div", {}, make("strong", {}, said), make("p", {}, points.comment));
    return keyed(CHOICE_KEYS[place], () => decide(points), isOn, words);
  });
}

/** @param {Sitting} sitting */
function showDraft(sitting) {
  const { pile, answer, draft, likes } = sitting;
  const points = pile.points(answer);
  fill("choices", choices(sitting));
  showRubric(sitting);
  const used = paragraphs(draft.comment);
  const comments = pile.comments.map((text, place) => {
    const reuse = () => revise({ comment: toggled(paragraphs(draft.comment), text).join("\n\n") });
    return keyed(
      COMMENT_KEYS[place],
      reuse,
      used.includes(text),
      make("span", { title: text }, text),
    );
  });
  fill("comments", comments);
  const typed = draft.typed === null ? "" : rounded(draft.typed * points);
  for (const [id, value] of Object.entries({ typed, extra: draft.extra, comment: draft.comment })) {
    if (document.activeElement !== part(id)) field(id).value = String(value ?? "");
  }
  field("typed").max = String(points);
  const total = draft.decided ? rounded(pile.score(answer, draft)) : "–";
  part("score").textContent = `${total} of ${rounded(points)}`;
  const count = 1 + likes.filter((like) => like.ticked).length;
  part("enter-words").textContent = count > 1 ? `Save for ${count} answers` : "Save and next";
  part("hint").textContent = pile.hasDraft(answer) ? "A draft, until you press Enter." : "";
  showStatus(sitting);
}

function redraw() {
  showHeader();
  if (page.sitting) showDraft(page.sitting);
}
