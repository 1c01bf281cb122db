// Talks to Jupyter Server. A change leaves the browser's storage only once the server has it.

const POLL_MS = 5000;
const NEWS = new Map([
  ["taken.clash", "clashes with another marker's. Both are kept; choose one."],
  ["taken.item-clash", "clashes with another marker's change to that item, which stands."],
  ["taken.outdated", "was for a text that has since changed. Look at it again."],
  ["taken.superseded", "was for an earlier text. The new one is already marked."],
  ["taken.unknown", "was not taken, as the course no longer has that answer."],
]);

class Refusal extends Error {}

/** @param {string} path @param {object} [body] */
async function ask(path, body) {
  const response = await fetch(`${start.address}/${path}`, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: { "X-XSRFToken": start.xsrf },
    redirect: "manual",
    keepalive: path === "place", // so that a closing tab can give its answer up
    signal: AbortSignal.timeout(path === "hold" ? 600_000 : 60_000),
  });
  if (response.ok) return response.json();
  const isSignedOut = response.status === 403 || response.type === "opaqueredirect";
  if (isSignedOut) throw new Refusal("You are signed out. Reload the page to sign in.");
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  throw new Refusal(isOurs ? await response.text() : `The server answered ${response.status}.`);
}

/** @param {unknown} error */
const explain = (error) =>
  error instanceof Refusal ? error.message : "The server does not answer.";

async function announce(paper = page.sitting?.answer.paper ?? "") {
  if (!start.address) return;
  const place = { question: page.pile?.question.id ?? "", paper };
  page.others = await ask("place", { page: window.name, who: marker(), ...place }).catch(() => []);
}

/** Sends what is kept, and learns what others have marked. One runs at a time. */
function exchange() {
  if (!start.address) return;
  page.exchanging ??= sendAll().finally(() => {
    page.exchanging = null;
  });
  return page.exchanging;
}

async function sendAll() {
  do {
    const { pile } = page;
    const sent = keptChanges();
    try {
      /** @type {{taken: Record<string, string>, marks: Marks | null}} */
      const reply = await ask(`marks?question=${pile?.question.id ?? ""}`, sent);
      if (pile && reply.marks) receive(pile, reply.marks);
      for (const change of [...sent.edits, ...sent.marks]) report(change, reply.taken[change.id]);
      page.failure = "";
    } catch (error) {
      page.failure = explain(error);
    }
    page.pile?.refresh();
    redraw();
  } while (!page.failure && unsentCount());
}

/** @param {Pile} pile @param {Marks} marks */
function receive(pile, marks) {
  const before = pile.question.marks.states;
  pile.question.marks = { ...marks, states: { ...before, ...marks.states } };
  pile.hasOldTexts ||= pile.answers.some((answer) => {
    const [was, now] = [before[answer.paper], pile.state(answer)];
    return now.waits === "changed" && now.token !== was.token;
  });
}

/** @param {Given | ItemEdit} change @param {string} taken */
function report(change, taken) {
  const paper = "paper" in change ? change.paper : undefined;
  (paper ? kept.marks : kept.edits).drop(change.id);
  const what = paper ? `Your mark for answer ${paper.slice(0, 4)}` : "Your change to the rubric";
  if (NEWS.has(taken))
    notice(`${what} ${NEWS.get(taken)}`, () => openQuestion(change.question, paper));
}

function poll() {
  if (!document.hidden || unsentCount()) exchange();
  if (!document.hidden) announce();
}
