// A talk as a PDF. psdd_core/teaching/talk_exports.py gives the pages as JSON, so no user's text is read as markup.

#let talk = json(bytes(sys.inputs.talk))
#let (blue, orange, grey) = (rgb("#1d5fbf"), rgb("#f76707"), rgb("#5c6470"))

#set document(title: talk.title)
#set page(width: 960pt, height: 540pt, margin: (x: 26pt, top: 20pt, bottom: 14pt))
#set text(font: "Arimo", size: 16pt)
#set par(leading: 0.5em, spacing: 0.8em)
#set block(spacing: 0.8em)
#show heading: set text(size: 25pt, fill: blue)
#show raw: set text(font: "Arimo", weight: "bold", size: 1.25em)
// A very long word may break anywhere, or it would run off the page.
#show regex("\S{30,}"): word => word.text.clusters().join(sym.zws)

#let markdown(part) = {
  let inner = part.children.map(markdown)
  let all = inner.sum(default: [#part.text])
  let kind = part.type
  if kind == "strong" { strong(all) }
  else if kind == "em" { emph(all) }
  else if kind == "s" { strike(all) }
  else if kind == "code_inline" { raw(part.text) }
  else if kind in ("fence", "code_block") { raw(part.text.trim(), block: true) }
  else if kind == "softbreak" [ ]
  else if kind == "hardbreak" { linebreak() }
  else if kind == "bullet_list" { list(..inner) }
  else if kind == "ordered_list" { enum(..inner) }
  else if kind == "heading" { block(strong(all)) }
  else if kind in ("paragraph", "blockquote") { block(all) }
  else if kind == "table" {
    let rows = part.children.map(section => section.children).flatten()
    let cells = rows.map(row => row.children.map(markdown))
    set text(size: 0.8em)
    table(columns: cells.first().len(), stroke: (x: none, y: 0.5pt + grey), inset: 0.4em, ..cells.flatten())
  } else { all }
}

// The body in the largest type with which it is no higher than `height`.
#let fitting(body, width, height, size) = {
  let sized(size) = block(width: width, text(size: size, body))
  while size > 2pt and measure(sized(size)).height > height { size *= 0.95 }
  sized(size)
}

#let note(colour, body) = block(
  width: 100%, inset: (x: 0.6em, y: 0.45em), fill: colour.lighten(92%), stroke: (left: 3pt + colour), body,
)

// The answer takes its room from the start, so that nothing moves when it appears.
#let words(page) = {
  markdown(page.text)
  if page.task.children.len() > 0 { note(blue, markdown(page.task)) }
  if page.answer.children.len() > 0 {
    let answer = note(rgb("#087f5b"), markdown(page.answer))
    if page.is_answered { answer } else { hide(answer) }
  }
}

#let picture(drawing, width, height) = {
  let factor = calc.min(1.7, width / (drawing.width * 1pt), height / (drawing.height * 1pt))
  image(bytes(drawing.svg), format: "svg", width: factor * drawing.width * 1pt, alt: drawing.title)
}

#let view(drawing) = grid(
  rows: (auto, 1fr, auto), columns: 100%, row-gutter: 4pt,
  text(size: 11pt, weight: "bold", drawing.title),
  layout(room => block(width: 100%, height: room.height, align(center + horizon, picture(drawing, room.width, room.height)))),
  layout(room => fitting(text(fill: grey, drawing.legend), room.width, 36pt, 10pt)),
)

#let stage(page) = {
  let row = grid(columns: page.row.map(each => each.share * 1fr), rows: 100%, gutter: 10pt, ..page.row.map(view))
  let under = page.beneath.map(each => view(each + (legend: "")))
  let main = grid(
    columns: 100%, rows: (2.2fr, ..under.map(_ => 1fr)), gutter: 6pt, block(height: 100%, row), ..under,
  )
  let side = layout(room => {
    let total = page.side.map(each => each.height).sum()
    let height(each) = calc.min(1pt * each.height, (room.height - 20pt) * each.height / total)
    stack(spacing: 10pt, ..page.side.map(each => align(center, picture(each, room.width, height(each)))))
  })
  let sentence = block(height: 48pt, width: 100%, stroke: (left: 3pt + orange), inset: (left: 8pt), align(
    horizon, layout(room => fitting(page.sentence, room.width, 44pt, 15pt)),
  ))
  grid(
    columns: 100%, rows: (auto, auto, 1fr), row-gutter: 5pt,
    if page.facts != "" { text(size: 12pt, fill: grey, page.facts) },
    if page.has_sentences { sentence },
    block(height: 100%, if page.side == () { main } else {
      grid(columns: (1fr, 200pt), rows: 100%, gutter: 12pt, block(height: 100%, main), side)
    }),
  )
}

#let slide(page) = layout(room => {
  let title = heading(bookmarked: page.is_first, page.title)
  let factor = calc.min(1, room.width / (measure(title).width + 1pt))
  let body = if page.row == () and page.side == () {
    align(horizon, pad(x: 60pt, fitting(words(page), room.width - 120pt, 420pt, 24pt)))
  } else if page.is_beside {
    grid(columns: (255pt, 1fr), rows: 100%, gutter: 18pt, fitting(words(page), 255pt, 440pt, 16pt), stage(page))
  } else {
    grid(columns: 100%, rows: (auto, 1fr), gutter: 10pt, fitting(words(page), room.width, 110pt, 17pt), stage(page))
  }
  block(height: room.height, grid(
    columns: 100%, rows: (28pt, 1fr, 10pt), gutter: 6pt,
    scale(factor * 100%, origin: left + top, reflow: true, box(width: room.width / factor, title)),
    block(height: 100%, width: 100%, body),
    text(size: 9pt, fill: grey, [#talk.title #h(1fr) #page.number]),
  ))
})

#for each in talk.pages { page(slide(each)) }
