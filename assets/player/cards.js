// Builds the player's buttons and cards. Users' text is never read as markup.

// Make an element. The tag may carry classes, as in "div.card". Children that are false or empty are left out.
function make(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

const ICONS = {
  back: "M15 5l-7 7 7 7",
  play: "M8 5l11 7-11 7z",
  pause: "M8 5v14M16 5v14",
  forward: "M9 5l7 7-7 7",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  present: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  fit: "M5 7h14v10H5z",
  enlarge: "M14 5h5v5M10 19H5v-5M19 5L5 19",
  close: "M6 6l12 12M18 6L6 18",
};

function setIcon(button, icon, name) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.title = button.ariaLabel = name;
  return button;
}

function iconButton(icon, name, onclick) {
  return setIcon(make("button.icon", { onclick }), icon, name);
}

// An action's button, after the options that the user may tick or reorder.
// `send` is null if there is no page to answer, as in a downloaded file.
function drawAction(action, send) {
  let chosen = action.ticked ? [...action.ticked] : action.options.map((_, position) => position);
  const options = make("div.options");
  const button = send && make("button.action", { onclick: () => send(action, chosen) }, action.label);
  // Sending the options as they are would change nothing.
  const before = chosen.join();
  const enableIfChanged = () => (button.disabled = chosen.join() === before);
  if (button && action.options.length) enableIfChanged();
  if (action.ticked) {
    options.append(...action.options.map((option, position) => {
      const box = make("input", { type: "checkbox", checked: chosen.includes(position), disabled: !send });
      box.onchange = () => {
        chosen = [...options.querySelectorAll("input")].flatMap((each, at) => (each.checked ? [at] : []));
        enableIfChanged();
      };
      return make("label", {}, box, make("span", {}, option));
    }));
  } else if (send && chosen.length) {
    const chips = action.options.map((option, position) => make("button.chip", {
      title: `Move ${option} one place earlier`,
      onclick: () => {
        const at = chosen.indexOf(position);
        chosen.splice(at, 1);
        chosen.splice(at ? at - 1 : chosen.length, 0, position);
        options.replaceChildren(...chosen.map((each) => chips[each]));
        chips[position].focus();
        enableIfChanged();
      },
    }, option));
    options.classList.add("order");
    options.append(...chips);
  }
  return make("div.choice", {}, options.children.length && options, button);
}

function drawTable({ header, rows, marked }) {
  const row = (tag, cells, name = "tr") => make(name, {}, ...cells.map((text) => make(tag, {}, text)));
  const body = rows.map((cells, at) => row("td", cells, marked.includes(at) ? "tr.marked" : "tr"));
  return make("table", {}, header.length && row("th", header), ...body);
}

function drawBars({ bars, marked }) {
  return make("div.bars", {}, ...bars.map(([label, height, caption], at) => make(
    marked.includes(at) ? "div.marked" : "div",
    {},
    make("span", {}, caption),
    make("i", { style: `height: ${2.4 * height}em` }),
    make("span", {}, label),
  )));
}

// The pictures are SVG from psdd_core, which has escaped all the text in them.
function drawWorlds({ worlds }) {
  return make("div.worlds", {}, ...worlds.map(([svg, caption]) => {
    const figure = make("figure", { innerHTML: svg }, caption && make("span", {}, caption));
    figure.style.width = `${figure.firstChild.viewBox.baseVal.width / 14}em`;
    return figure;
  }));
}

function drawCard(card, send) {
  const drawBlock = (block) => {
    if (typeof block === "string") return make("p", {}, block);
    if (block.blocks) return make("div", {}, make("h3", {}, block.title), ...block.blocks.map(drawBlock));
    if (block.worlds) return drawWorlds(block);
    return block.rows ? drawTable(block) : block.bars ? drawBars(block) : drawAction(block, send);
  };
  return make("section.card", {}, make("h3", {}, card.title), ...card.blocks.map(drawBlock));
}
