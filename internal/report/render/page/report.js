"use strict";

// The page is whole without this script, which only hides findings.
const PAGE = 200;

// Laying out thousands of findings that are about to be hidden takes seconds.
document.documentElement.classList.add("loading");
document.addEventListener("DOMContentLoaded", () => {
  document.documentElement.classList.remove("loading");

  const form = document.getElementById("filters");
  const more = document.getElementById("more");
  const selects = [...form.querySelectorAll("select")];
  const shortcuts = [...document.querySelectorAll("button[aria-pressed]")];
  const rows = [...document.querySelectorAll(".finding")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
  }));
  let limit = PAGE;
  let matching = [];

  const isChosen = (button) =>
    Object.entries(button.dataset).every(([name, value]) => form.elements[name].value === value);

  function show() {
    const words = form.elements.search.value.toLowerCase().split(/\s+/);
    const chosen = selects.filter((select) => select.value);
    matching = rows.filter(
      (row) =>
        chosen.every((select) => row.element.dataset[select.name] === select.value) &&
        words.every((word) => row.text.includes(word)),
    );
    const visible = new Set(matching.slice(0, limit));
    for (const row of rows) row.element.hidden = !visible.has(row);
    for (const button of shortcuts) button.setAttribute("aria-pressed", isChosen(button));
    more.hidden = matching.length <= limit;
    document.getElementById("count").textContent =
      `${matching.length} of ${rows.length} match` + (more.hidden ? "." : `; the worst ${limit} are shown.`);
  }

  function filter() {
    limit = PAGE;
    show();
  }

  for (const button of shortcuts) {
    button.addEventListener("click", () => {
      const wasChosen = isChosen(button);
      for (const [name, value] of Object.entries(button.dataset)) form.elements[name].value = wasChosen ? "" : value;
      filter();
    });
  }
  more.addEventListener("click", () => {
    const next = matching[limit];
    limit *= 2;
    show();
    next.element.querySelector("summary").focus();
  });
  document.getElementById("clear").addEventListener("click", () => {
    form.reset();
    filter();
  });
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  show();
});
