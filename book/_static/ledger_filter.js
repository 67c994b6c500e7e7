// Adds filters to the ledger page, and keeps them in its address. Without scripts it shows every row.
document.addEventListener("DOMContentLoaded", () => {
  const ledger = document.querySelector(".mb-filterable");
  if (!ledger) return;
  const rows = [...ledger.querySelectorAll("tbody tr")];
  const asked = new URLSearchParams(location.search);
  const form = document.createElement("form");
  form.className = "mb-filters";

  const add = (text, control) => {
    const label = document.createElement("label");
    control.name = text.toLowerCase();
    control.value = asked.get(control.name) ?? "";
    label.append(text, control);
    form.append(label);
    return control;
  };
  const choice = (text, shownAs) => {
    const name = text.toLowerCase();
    // A value that no row has stays a choice, so that a link to it shows no rows, not all of them.
    const labels = new Map(asked.get(name) ? [[asked.get(name), asked.get(name)]] : []);
    for (const { dataset } of rows) labels.set(dataset[name], dataset[shownAs ?? name]);
    const options = [...labels].sort().map(([value, label]) => new Option(label, value));
    const select = document.createElement("select");
    select.append(new Option("all", ""), ...options);
    return add(text, select);
  };
  const words = add("Words", document.createElement("input"));
  Object.assign(words, { type: "search", placeholder: "p = 0.018" });
  const selects = [choice("Study", "title"), ...["Verdict", "Kind", "Claim", "Reading"].map((text) => choice(text))];
  const count = form.appendChild(document.createElement("output"));

  // Numbers and words, each after a space: "962" then finds neither 0.962 nor 1,962.
  const terms = (text) =>
    (text.toLowerCase().replace(/(\d),(?=\d{3})/g, "$1").match(/\d+\.\d+|[\p{L}\d]+/gu) ?? []).map((term) => ` ${term}`);
  const texts = rows.map((row) => terms(`${row.textContent} ${row.dataset.study} ${row.dataset.words}`).join(""));

  const apply = () => {
    const wanted = terms(words.value);
    rows.forEach((row, place) => {
      row.hidden = !(
        selects.every((select) => ["", row.dataset[select.name]].includes(select.value)) &&
        wanted.every((term) => texts[place].includes(term))
      );
    });
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
  form.addEventListener("input", () => {
    apply();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", `?${query}#every-row`);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  ledger.prepend(form);
  apply();
});
