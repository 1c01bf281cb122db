// Hand-ins that could not be graded. Only the served page has them.

function showHolds() {
  const none = make("p", {}, "Nothing is graded or held yet.");
  const forms = page.sheet.holds.map(holdForm);
  part("holds").replaceChildren(...(forms.length ? forms : [none]));
}

/** @param {Hold} hold @param {number} place */
function holdForm(hold, place) {
  const versions = Object.keys(hold.files);
  const ways = versions.flatMap((version) => {
    const which = versions.length > 1 ? version : "it";
    const files = versions.length > 1 ? [] : hold.files[version];
    return [
      ...files.map((file) => ({ words: `Grade ${file}`, how: "use", version, file })),
      { words: `Set a total for ${which}`, how: "score", version, file: "" },
      { words: `Treat ${which} as not handed in`, how: "ignore", version, file: "" },
    ];
  });
  ways.push({ words: "Excuse the student", how: "excuse", version: versions[0], file: "" });
  const options = ways.map((way, number) => new Option(way.words, String(number)));
  const menu = make(
    "select",
    { required: true, ariaLabel: "Decision" },
    new Option("Choose…", ""),
    ...options,
  );
  const score = make("input", { type: "number", step: "any", min: "0", placeholder: "Total" });
  const reason = make("input", { placeholder: "A reason, which the student sees", size: 36 });
  const button = make("button", {}, "Decide");
  const failure = make("p", { className: "warning", role: "alert" });
  score.hidden = true;
  menu.onchange = () => {
    score.required = ways[Number(menu.value)].how === "score";
    score.hidden = !score.required;
  };
  const title = page.names ? `${hold.name}, in submitted/${hold.student}/` : `Hand-in ${place + 1}`;
  const heading = [make("h2", {}, title), make("p", {}, hold.reason)];
  const form = make("form", {}, ...heading, menu, score, reason, button, failure);
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    const { student, basis } = hold;
    const told = {
      who: marker(),
      score: score.value ? Number(score.value) : null,
      reason: reason.value,
    };
    try {
      await ask("hold", { student, basis, ...ways[Number(menu.value)], ...told });
      await openQuestion("");
    } catch (error) {
      failure.textContent = `Not done. ${explain(error)}`;
      button.disabled = false;
    }
  };
  return form;
}
