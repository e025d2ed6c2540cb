// Fills the panels round the board. Nothing here changes the game.
import { byId, capitalised, element, fillDefinitions } from "./dom.js";

/** `actions` are buttons by their label, the usual choice first. */
export function showNotice({ title, text = "", tone = "", actions = {} }) {
  const notice = byId("notice");
  const [heading, paragraph, buttons] = notice.children;
  notice.dataset.tone = tone;
  heading.textContent = title;
  paragraph.textContent = capitalised(text);
  buttons.replaceChildren(...Object.entries(actions).map(([label, onclick], index) =>
    element("button", { onclick, className: index ? "" : "primary" }, label)));
}

export function showPlayers(names, position, flipped) {
  for (const color of ["white", "black"]) {
    const row = byId((color === "white") === flipped ? "top-player" : "bottom-player");
    const [, name, badge, count] = row.children;
    const pieces = [...position.pieces.toLowerCase()].filter((letter) => letter === color[0]).length;
    row.dataset.color = color;
    row.classList.toggle("to-move", position.turn === color && !position.outcome);
    name.textContent = names[color].name;
    badge.textContent = names[color].badge ?? "";
    count.textContent = `${pieces} ${pieces === 1 ? "piece" : "pieces"}`;
  }
  byId("gauge").classList.toggle("flipped", flipped);
}

/** With no report, the lines are cleared and the gauge stays where it was. */
export function showAnalysis(report, onPick) {
  const lines = report?.lines ?? [];
  byId("depth").textContent = lines.length ? `depth ${report.depth}` : "";
  byId("score").textContent = lines[0]?.score ?? "";
  const list = byId("lines");
  // Rows are reused, or a report that arrives in mid-click would swallow the click.
  while (list.children.length > lines.length) list.lastChild.remove();
  lines.forEach((line, index) => {
    const row = list.children[index] ?? list.appendChild(element("li", {}, element("button", {}, element("b"), element("span"))));
    const [score, moves] = Object.assign(row.firstChild, { onclick: () => onPick(line), title: line.text }).children;
    Object.assign(score, { textContent: line.score, className: line.share < 0.5 ? "black" : "" });
    moves.textContent = line.text;
  });
  if (lines.length) showGauge(lines[0].share);
}

export function showGauge(whiteShare) {
  byId("gauge").style.setProperty("--share", whiteShare);
  byId("gauge").ariaValueNow = Math.round(100 * whiteShare);
}

export function showAbout(variant, game) {
  byId("variant-title").textContent = variant.title;
  byId("typed").placeholder = `Type a move, such as ${variant.example}`;
  fillDefinitions(byId("rules"), variant.rules);
  fillDefinitions(byId("tags"), game.tags);
}

/** `labels` are pairs of a game's place in its file and its name. */
export function showGameList(labels, chosen) {
  byId("games").replaceChildren(...labels.map(([place, label]) => new Option(`${place + 1}. ${label}`, place, false, place === chosen)));
  byId("games").hidden = labels.length < 2;
}
