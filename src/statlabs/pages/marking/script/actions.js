// What the marker's keys do.

/** One answer on the screen. What it holds is fixed when it is shown, so that a mark which
 * arrives meanwhile is never taken for one that the marker saw.
 * @typedef {object} Sitting
 * @property {Pile} pile
 * @property {Answer} answer
 * @property {Draft} draft
 * @property {{points: Points, by: string}[]} offers
 * @property {{answer: Answer, seen: Seen, ticked: boolean}[]} likes */

const page = {
  sheet: start.sheet ?? { headings: [], questions: [], holds: [], ungraded: 0 },
  pile: /** @type {Pile | null} */ (null),
  sitting: /** @type {Sitting | null} */ (null),
  at: 0,
  trail: /** @type {string[]} */ ([]),
  others: /** @type {Place[]} */ ([]),
  names: false,
  together: false,
  failure: "",
  exchanging: /** @type {Promise<void> | null} */ (null),
};

/** @param {string} id */
function waitingIn(id) {
  const heading = page.sheet.headings.find((heading) => heading.id === id);
  const question = page.sheet.questions.find((question) => question.id === id);
  const pile = page.pile?.question === question ? page.pile : question && new Pile(question);
  return pile ? pile.answers.filter(pile.waits).length : (heading?.waiting ?? 0);
}

/** With no id, the first question that waits; with an empty one, the held hand-ins.
 * @param {string} [id] @param {string} [paper] */
async function openQuestion(id, paper) {
  if (start.address) {
    try {
      part("marking").inert = true;
      if (unsentCount()) await exchange();
      page.sheet = await ask(`sheet?question=${id ?? ""}`);
      await announce();
    } catch (error) {
      notice(`The question cannot be loaded. ${explain(error)}`, () => openQuestion(id, paper));
      return redraw();
    } finally {
      part("marking").inert = false;
    }
  }
  const { questions, holds } = page.sheet;
  const wanted = questions.find((q) => (id === undefined ? waitingIn(q.id) : q.id === id));
  const showsHolds = holds.length && (id === "" || !(id || wanted));
  const question = showsHolds ? undefined : (wanted ?? questions.at(0));
  if (question?.id !== page.pile?.question.id) page.trail = [];
  const pile = question ? new Pile(question) : null;
  Object.assign(page, { pile, sitting: null });
  // A reload comes back to this question, and the address no longer shows the server's token.
  history.replaceState(null, "", `${location.pathname}#${question?.id ?? ""}`);
  part("marking").hidden = !pile;
  part("holds").hidden = Boolean(pile);
  if (!pile) {
    showHolds();
    return redraw();
  }
  const named = pile.answers.find((answer) => answer.paper === paper);
  const begun = pile.answers.find(pile.hasDraft);
  visit(named ?? begun ?? pile.next(-1, page.others) ?? pile.next(-1, []) ?? pile.answers[0]);
}

/** @param {Answer | undefined} answer */
function visit(answer) {
  const { pile } = page;
  if (!pile || !answer) return;
  const state = pile.state(answer);
  const by = state.given && state.in_force ? byline(state.given) : "a marker elsewhere";
  const rivals = state.rivals.map((rival) => ({ points: pointsOf(rival), by: byline(rival) }));
  const offers = [{ points: pile.standing(answer), by }, ...rivals];
  const isInDoubt = ["changed", "clash"].includes(pile.waits(answer));
  page.at = pile.answers.indexOf(answer);
  page.sitting = {
    pile,
    answer,
    draft: pile.draft(answer),
    offers: isInDoubt ? offers : [],
    likes: [],
  };
  leaveField();
  showAnswer(page.sitting);
  gatherLikes(page.sitting);
  announce();
}

/** @param {Sitting} sitting */
function gatherLikes(sitting) {
  const { pile, answer } = sitting;
  /** @param {Answer} other */
  const isSame = (other) => other.text === answer.text && other.version === answer.version;
  const likes = page.together ? pile.likes(answer) : [];
  sitting.likes = [...likes.filter(isSame), ...likes.filter((other) => !isSame(other))]
    .slice(0, MOST_LIKES)
    .map((other) => ({ answer: other, seen: pile.seen(other), ticked: isSame(other) }));
  showLikes(sitting);
  redraw();
}

/** @param {Partial<Draft>} change */
function revise(change) {
  if (!page.sitting) return;
  const { pile, answer, draft } = page.sitting;
  kept.drafts.put(pile.draftName(answer), Object.assign(draft, change));
  redraw();
}

/** @param {Partial<Points>} points */
const decide = (points) => revise({ ...points, decided: true });

/** @param {Sitting} sitting */
function enter({ pile, answer, draft, likes }) {
  if (!field("typed").reportValidity() || !field("extra").reportValidity()) return;
  if (!draft.decided) {
    part("hint").textContent = "Give a mark first: press one of the keys above.";
    return;
  }
  const { paper, text, auto, base } = draft;
  const isRevised = pile.hasDraft(answer);
  const ticked = likes.filter((like) => like.ticked).map((like) => like.seen);
  for (const seen of isRevised ? [{ paper, text, auto, base }, ...ticked] : ticked) {
    const change = newChange(pile.question.id, seen.base);
    kept.marks.put(change.id, { ...change, ...seen, ...pointsOf(draft) });
  }
  kept.drafts.drop(pile.draftName(answer));
  page.trail.push(paper);
  pile.refresh();
  const next = pile.next(page.at, page.others);
  visit(next ?? answer);
  exchange();
  if (pile.hasOldTexts) return openQuestion(pile.question.id, next?.paper);
  if (next) return;
  const other = page.sheet.headings.find(({ id }) => id !== pile.question.id && waitingIn(id));
  const open = pile.answers.some(pile.waits);
  const last = start.address ? "" : " Press “Save marks to send”, and send that file back.";
  if (other || page.sheet.holds.length) openQuestion(other?.id ?? "");
  else if (open)
    notice("The rest were open on other screens.", () => openQuestion(pile.question.id));
  else notice(`Nothing more waits.${last}`);
}

function leaveField() {
  const active = document.activeElement;
  if (active instanceof HTMLElement && !active.closest("dialog[open]")) active.blur();
}

/** @param {string} id */
const typedIn = (id) =>
  field(id).value && field(id).validity.valid ? Number(field(id).value) : null;

/** Each is a button of the page with this `data-key`. @type {Record<string, (sitting: Sitting) => void>} */
const COMMANDS = {
  enter,
  arrowleft: ({ pile }) => visit(pile.answers[page.at - 1]),
  arrowright: ({ pile }) => visit(pile.answers[page.at + 1]),
  backspace: ({ pile }) => {
    const paper = page.trail.pop();
    visit(pile.answers.find((answer) => answer.paper === paper));
  },
  d: ({ pile, answer }) => {
    kept.drafts.drop(pile.draftName(answer));
    visit(answer);
  },
  c: () => part("comment").focus(),
  m: () => field("typed").select(),
  l: (sitting) => {
    page.together = !page.together;
    gatherLikes(sitting);
  },
  k: (sitting) => {
    const ticked = sitting.likes.some((like) => !like.ticked);
    for (const like of sitting.likes) like.ticked = ticked;
    showLikes(sitting);
    redraw();
  },
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, ctrlKey, metaKey, altKey, isComposing, shiftKey } = event;
  if (ctrlKey || metaKey || altKey || isComposing || !(target instanceof HTMLElement)) return;
  const key = event.key.toLowerCase();
  if (target.closest("dialog, form, select") || part("marking").inert) return;
  if (target.matches("textarea, input:not([type=checkbox])")) {
    if (key === "escape") leaveField();
    if (key !== "enter" || shiftKey) return;
  } else if (key === "enter" && target.matches("button, a, summary")) return;
  const button = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!(button instanceof HTMLElement) || !button.offsetParent) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) button.click();
}

function askName() {
  field("name-text").value = marker();
  dialog("name").showModal();
}

function listen() {
  addEventListener("keydown", onKey);
  addEventListener("click", ({ detail, target }) => {
    if (target instanceof HTMLImageElement) target.classList.toggle("large");
    // After a click, Enter must still mean "save", and not "press that again".
    if (detail && target instanceof Element && !target.closest("dialog, form")) {
      if (document.activeElement?.matches("button, summary, a")) leaveField();
    }
  });
  addEventListener("pagehide", () => announce(""));
  addEventListener("beforeunload", (event) => {
    if (unsentCount() && (start.address || !Shelf.works)) event.preventDefault();
  });
  for (const [key, command] of Object.entries(COMMANDS)) {
    document.querySelector(`[data-key=${key}]`)?.addEventListener("click", () => {
      if (page.sitting) command(page.sitting);
    });
  }
  part("question").onchange = () => {
    leaveField();
    openQuestion(field("question").value);
  };
  part("names").onclick = () => {
    page.names = !page.names;
    if (page.sitting) visit(page.sitting.answer);
    else showHolds();
    redraw();
  };
  part("comment").oninput = () => revise({ comment: field("comment").value });
  part("extra").oninput = () => revise({ extra: typedIn("extra") });
  part("typed").oninput = () => {
    const [typed, points] = [typedIn("typed"), Number(field("typed").max) || 1];
    revise({ items: [], typed: typed === null ? null : typed / points, decided: typed !== null });
  };
  part("download").onclick = download;
  part("who").onclick = () => start.user || askName();
  part("item-cancel").onclick = () => dialog("item").close();
  part("name-form").onsubmit = () => kept.notes.put("who", field("name-text").value.trim());
  dialog("name").onclose = () => (marker() ? redraw() : askName());
  for (const id of ["name", "item"]) dialog(id).addEventListener("close", leaveField);
}

listen();
window.name ||= randomName(); // it outlasts a reload, so that nobody keeps clear of their own tab
part("download").hidden = Boolean(start.address);
part("notebook").hidden = !start.address;
part("names").hidden = !start.address && !page.sheet.questions[0].answers[0].name;
if (!marker()) askName();
openQuestion(location.hash.slice(1) || undefined);
setInterval(poll, POLL_MS);
