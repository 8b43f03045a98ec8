
// A column sorts in its data-order (best first), then in reverse. Rows with no value stay last.
const names = new Intl.Collator("en", { numeric: true });

for (const heading of document.querySelectorAll("th[data-order]")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const reverse = { ascending: "descending", descending: "ascending" };
    const order = reverse[heading.getAttribute("aria-sort")] ?? heading.dataset.order;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);

    const value = (row) => row.cells[heading.cellIndex].dataset.value;
    const compare = heading.classList.contains("model") ? names.compare : (a, b) => a - b;
    const sign = order === "ascending" ? 1 : -1;
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows];
    const known = rows.filter(value).sort((a, b) => sign * compare(value(a), value(b)));
    body.append(...known, ...rows.filter((row) => !value(row)));
  });
}
