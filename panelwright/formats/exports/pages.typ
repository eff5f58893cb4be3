// Draws pages that are already laid out. They arrive as JSON, so that nothing a user wrote is ever read as markup.
#let book = json(bytes(sys.inputs.book))
#let paint(colour) = if colour != none { rgb(colour) }

#set document(title: book.title, author: book.authors)
#set page(width: book.width * 1pt, height: book.height * 1pt, margin: 0pt)
#set text(lang: book.language, top-edge: 0.85em, bottom-edge: -0.15em, hyphenate: false, overhang: false)
#set text(cjk-latin-spacing: none, fallback: false)
#show heading: it => it.body

#let words(item) = {
  let (size, face) = (item.size * 1pt, book.faces.at(item.face))
  // The lines are already broken, and the slack keeps them from being broken again.
  let slack = 40 * size
  let lines = block(width: item.width * 1pt + slack, {
    set text(font: face.families, weight: face.weight, size: size, fill: rgb(item.colour))
    set text(dir: if item.backwards { rtl } else { ltr })
    set par(leading: (item.leading - 1) * size)
    set align((left, center, right).at(item.side))
    item.lines.map(text).join(linebreak())
  })
  place(
    top + left,
    dx: item.x * 1pt - slack * item.side / 2,
    dy: item.y * 1pt + (item.leading - 1) * size / 2,
    if item.heading { heading(bookmarked: false, lines) } else { lines },
  )
}

#let picture(item) = place(top + left, dx: item.x * 1pt, dy: item.y * 1pt, image(
  bytes(book.proxies.at(item.proxy)),
  width: item.width * 1pt,
  height: item.height * 1pt,
  fit: "stretch",
  alt: item.alt,
))

#let shape(item) = place(top + left, polygon(
  fill: paint(item.fill),
  stroke: if item.stroke != none { (paint: rgb(item.stroke), thickness: item.weight * 1pt, join: "round") },
  ..item.points.map(((x, y)) => (x * 1pt, y * 1pt)),
))

#for sheet in book.pages {
  page(fill: rgb(sheet.paper), for item in sheet.items {
    (words: words, picture: picture, shape: shape).at(item.kind)(item)
  })
}
