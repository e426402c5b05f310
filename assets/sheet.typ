// A sheet of exercises or its key. teaching/sheet.py passes the contents as JSON, so no text is read as markup.
#let sheet = json(bytes(sys.inputs.sheet))

#set document(title: sheet.title)
#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(font: ("Arimo", "New Computer Modern Math"), size: 10.5pt)
#set par(spacing: 0.9em)

#let counts(rows) = table(
  columns: rows.first().len(),
  stroke: 0.5pt + gray,
  inset: (x: 8pt, y: 4pt),
  ..rows.first().map(strong),
  ..rows.slice(1).flatten(),
)

// A drawing's labels are 16 points high, so at this scale they match the text.
#let drawing(picture) = layout(room => image(
  bytes(picture.svg),
  format: "svg",
  width: calc.min(0.62pt * picture.width, room.width),
))

#let question(item) = {
  for paragraph in item.given { par(paragraph) }
  let exhibits = ()
  if item.table != none { exhibits.push(counts(item.table)) }
  if item.picture != none { exhibits.push(drawing(item.picture)) }
  if exhibits.len() == 2 {
    grid(columns: (auto, 1fr), gutter: 1.5em, align: horizon, ..exhibits)
  } else {
    exhibits.join()
  }
  par(strong(item.asked))
  if sheet.key {
    block(stroke: (left: 2pt), inset: (left: 8pt, y: 3pt), strong(item.solution) + linebreak() + item.reason)
  } else if item.options.len() > 0 {
    let tick-box = box(width: 0.8em, height: 0.8em, stroke: 0.6pt, baseline: 0.05em)
    par(item.options.map(option => box(tick-box + h(0.5em) + option)).join(h(2em)))
  } else {
    block(width: 100%, height: 2.5em, stroke: (bottom: 0.5pt + gray))
  }
}

#text(size: 17pt, strong(sheet.title))

#if not sheet.key [Name: #box(width: 20em, height: 1.6em, stroke: (bottom: 0.5pt))]

#sheet.notation

#for (number, item) in sheet.questions.enumerate(start: 1) {
  block(breakable: false, above: 2.2em, grid(columns: (2em, 1fr), strong[#number.], question(item)))
}
