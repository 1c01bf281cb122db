// One question's marks as this marker sees them: the gradebook's, under their own unsent changes.

class Pile {
  /** @param {Question} question */
  constructor(question) {
    this.question = question;
    this.answers = question.answers;
    /** @type {Map<string, Given>} */
    this.own = new Map();
    /** @type {ShownItem[]} */
    this.items = [];
    /** Each keeps its place, and so its key, while the page is open. @type {string[]} */
    this.comments = [];
    this.hasOldTexts = false; // only loading the question again can show the new ones
    this.refresh();
  }

  refresh() {
    const { id, marks } = this.question;
    const texts = new Map(this.answers.map((answer) => [answer.paper, answer.text]));
    this.own.clear();
    for (const given of kept.marks.all()) {
      const isHere = given.question === id && texts.get(given.paper) === given.text;
      if (isHere && !marks.states[given.paper].seen.includes(given.id)) {
        this.own.set(given.paper, given);
      }
    }
    const items = new Map(marks.items.map((shown) => [shown.item.id, shown]));
    for (const edit of kept.edits.all()) {
      if (edit.question !== id || marks.seen.includes(edit.id)) continue;
      const before = items.get(edit.item);
      items.set(edit.item, {
        item: { ...edit, id: edit.item, edit: edit.id, rivals: [] },
        html: before?.item.text === edit.text ? before.html : make("p", {}, edit.text).outerHTML,
        aside_html: before?.aside_html ?? "",
      });
    }
    this.items = [...items.values()];
    this.learnComments();
  }

  learnComments() {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const answer of this.answers) {
      const { comment } = this.own.get(answer.paper) ?? this.state(answer);
      for (const part of paragraphs(comment)) counts.set(part, (counts.get(part) ?? 0) + 1);
    }
    const commonest = [...counts].sort((a, b) => b[1] - a[1]).map(([part]) => part);
    this.comments = [...new Set([...this.comments, ...commonest])];
  }

  /** @param {Answer} answer */
  state = (answer) => this.question.marks.states[answer.paper];

  /** @param {Answer} answer */
  waits = (answer) => (this.own.has(answer.paper) ? "" : this.state(answer).waits);

  /** @param {Answer} answer */
  points = (answer) => this.question.versions[answer.version].points;

  /** @param {Answer} answer */
  draftName = (answer) => `${this.question.id} ${answer.paper}`;

  /** @param {Answer} answer */
  hasDraft = (answer) => kept.drafts.records.has(this.draftName(answer));

  /** @param {Answer} answer @returns {Seen} */
  seen(answer) {
    const base = this.own.get(answer.paper)?.id ?? this.state(answer).token;
    return { paper: answer.paper, text: answer.text, auto: answer.auto, base };
  }

  /** @param {Answer} answer @returns {Points} */
  standing(answer) {
    const { items, manual, extra, comment } = this.state(answer);
    const isTyped = manual !== null && !items.length;
    const typed = isTyped ? Math.min(Math.max(manual / (this.points(answer) || 1), 0), 1) : null;
    return pointsOf(this.own.get(answer.paper) ?? { items, typed, extra, comment });
  }

  /** @param {Answer} answer @returns {Draft} */
  draft(answer) {
    const fresh = { ...this.standing(answer), ...this.seen(answer), decided: !this.waits(answer) };
    const begun = kept.drafts.records.get(this.draftName(answer));
    if (begun?.text === answer.text) return begun;
    return { ...fresh, comment: begun?.comment ?? fresh.comment };
  }

  /** For show alone: the gradebook works it out again.
   * @param {Answer} answer @param {Points} given */
  score(answer, given) {
    const earned = this.items.filter(({ item }) => given.items.includes(item.id));
    const sum = earned.reduce((total, { item }) => total + item.share, 0);
    const share = given.typed ?? (this.question.is_written ? Math.min(Math.max(sum, 0), 1) : null);
    return (share === null ? (answer.auto ?? 0) : share * this.points(answer)) + (given.extra ?? 0);
  }

  /** Those with nothing on them that one mark for all would replace. @param {Answer} answer */
  likes(answer) {
    return this.answers.filter((other) => {
      if (other === answer || other.like !== answer.like) return false;
      const { comment, extra } = this.state(other);
      const isBare = !comment && !extra && !this.hasDraft(other);
      return isBare && ["unmarked", "review"].includes(this.waits(other));
    });
  }

  /** The next that waits, unless another marker is about to reach it.
   * @param {number} from @param {Place[]} others */
  next(from, others) {
    const inTurn = [...this.answers.slice(from + 1), ...this.answers.slice(0, from + 1)];
    const waiting = inTurn.filter(this.waits);
    const theirs = others.flatMap((place) => {
      const at = this.answers.findIndex((answer) => answer.paper === place.paper);
      if (place.question !== this.question.id || at < 0) return [];
      const ahead = [...this.answers.slice(at), ...this.answers.slice(0, at)];
      return ahead.filter(this.waits).slice(0, 4);
    });
    const free = waiting.filter((answer) => !theirs.includes(answer));
    if (free[0] === waiting[0]) return waiting.at(0);
    const unopened = theirs.filter(({ paper }) => others.every((place) => place.paper !== paper));
    return free.at(Math.floor(Math.random() * free.length)) ?? unopened.at(-1);
  }
}

/** @param {Points} given @returns {Points} */
const pointsOf = ({ items, typed, extra, comment }) => ({ items, typed, extra, comment });

/** @param {string} comment */
const paragraphs = (comment) =>
  comment
    .split(/\n\s*\n/)
    .map((part) => part.trim())
    .filter(Boolean);

/** @template Value @param {Value[]} list @param {Value} value */
const toggled = (list, value) =>
  list.includes(value) ? list.filter((other) => other !== value) : [...list, value];
