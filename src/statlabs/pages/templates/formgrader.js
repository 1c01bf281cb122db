// Added to Formgrader's pages. Each row comes with `shown`: its cells' text, as in the export.
(() => {
  const LABELS = { graded: "success", settled: "success", excused: "default", missing: "default" };

  function show(row, shown) {
    for (const [name, text] of Object.entries(shown)) {
      const cell = row.children(`td.${name}`);
      const inner = cell.children("a, .label");
      (inner.length ? inner : cell).text(text);
      if (name === "score") {
        const [marks, points] = text.split("/").map(parseFloat);
        cell.attr({ "data-order": marks / points || 0, title: shown.reason });
      } else {
        cell.attr("data-order", text);
      }
    }
    const status = row.children("td.status");
    status.children(".label").attr("class", `label label-${LABELS[shown.status] || "warning"}`);
    status.append($("<div class='small text-muted'>").text(shown.reason));
  }

  // Backbone calls this on each view before the view first draws itself.
  const setElement = Backbone.View.prototype.setElement;
  Backbone.View.prototype.setElement = function (...given) {
    const render = this.render;
    this.render = function () {
      render.call(this);
      if (this.model?.has("shown")) show(this.$el, this.model.get("shown"));
    };
    return setElement.apply(this, given);
  };

  // Formgrader itself says nothing when a save fails.
  $(document).ajaxError((_event, response, request) => {
    if (request.type !== "PUT" || !/\/api\/(grade|comment)\//.test(request.url)) return;
    if ($("#not-saved").length) return;
    const why = response.responseJSON?.refused || "The server did not take it. Enter it again.";
    createModal("not-saved", "Not saved", $("<p>").text(why));
  });

  $(() => {
    if (/\/gradebook(\/[^/]+)?\/?$/.test(location.pathname)) {
      const note = "Scores here are means of the marks entered, before penalties and decisions.";
      $("table").before($("<p class='text-muted'>").text(note));
    }
  });
})();
