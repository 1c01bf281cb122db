// The rubric's keys, and the form that edits an item.

/** @param {Sitting} sitting */
function showRubric({ pile, answer, draft }) {
  const { question } = pile;
  const points = pile.points(answer);
  const none = { items: [], typed: null };
  const isNone = draft.decided && !draft.items.length && !draft.typed;
  const earning = pile.items.filter(({ item }) => item.share > 0).map(({ item }) => item.id);
  const all = earning.length ? { items: earning, typed: null } : { items: [], typed: 1 };
  const shortcuts = [keyed("a", () => decide(all), false, earning.length ? "All" : "Full marks")];
  const rows = pile.items.flatMap((shown, place) => itemRow(shown, place, points, draft));
  if (question.is_written) {
    shortcuts.push(keyed("0", () => decide(none), isNone, "None"));
    shortcuts.push(keyed("+", () => editItem(null), false, "Add an item"));
  } else {
    const [auto, typed] = [`Keep the automatic ${rounded(answer.auto ?? 0)}`, answer.at_stake];
    rows.push(keyed("0", () => decide(none), draft.decided && draft.typed === null, auto));
    if (typed !== null) {
      const words = `Give the ${rounded(typed * points)} at stake`;
      rows.push(keyed("1", () => decide({ typed }), draft.typed === typed, words));
    }
  }
  const sum = pile.items.reduce((total, { item }) => total + Math.max(item.share, 0), 0) * points;
  const isOdd = earning.length && Math.abs(sum - points) > 0.01;
  part("sum").textContent = isOdd
    ? `The items add up to ${rounded(sum)}. A mark stays between 0 and ${rounded(points)}.`
    : "";
  fill("guide", [html(question.guide_html)]);
  fill("items", rows);
  fill("shortcuts", shortcuts);
}

/** A removed item keeps its place, so that no key changes its meaning.
 * @param {ShownItem} shown @param {number} place @param {number} points @param {Draft} draft
 * @returns {HTMLElement[]} */
function itemRow({ item, html: text, aside_html }, place, points, draft) {
  if (!item.text && !item.rivals.length) return [];
  const rivals = item.rivals.map(({ who, share, text }) => {
    const wanted = text ? `worth ${rounded(share * points)}: ${text}` : "removed";
    return make(
      "p",
      { className: "warning" },
      `${who} wanted this ${wanted} Edit it to settle that.`,
    );
  });
  const words = make("div", {}, html(text), html(aside_html, "aside"), ...rivals);
  const press = () => decide({ items: toggled(draft.items, item.id), typed: null });
  const worth = `${item.share < 0 ? "−" : "+"}${rounded(Math.abs(item.share) * points)}`;
  const edit = make("button", { className: "worth", title: "Edit this item" }, `${worth} ✎`);
  edit.onclick = () => editItem(item);
  const key = keyed(ITEM_KEYS[place], press, draft.items.includes(item.id), words);
  return [make("div", { className: "item" }, key, edit)];
}

/** @param {ShownItem["item"] | null} item */
function editItem(item) {
  if (!page.pile) return;
  const { id: question, points } = page.pile.question;
  const worth = item ? rounded(item.share * points) : String(Math.min(points, 1));
  field("item-text").value = item?.text ?? "";
  Object.assign(field("item-worth"), { value: worth, min: -points, max: points });
  part("item-remove").hidden = !item;
  part("item-form").onsubmit = ({ submitter }) => {
    const text = submitter?.id === "item-remove" ? "" : field("item-text").value.trim();
    const { value } = field("item-worth");
    const share = item && value === worth ? item.share : Number(value) / (points || 1);
    const change = newChange(question, item?.edit ?? "");
    kept.edits.put(change.id, {
      ...change,
      item: item?.id ?? change.id,
      text,
      share: text ? share : 0,
    });
    page.pile?.refresh();
    redraw();
    exchange();
  };
  dialog("item").showModal();
}
