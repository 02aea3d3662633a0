// Charts, tables and lists. Sizes are in em, so that page one can set them tighter or looser.
#let style = json(bytes(sys.inputs.style))
#let c = style.colours.pairs().map(((name, hex)) => (name, rgb(hex))).to-dict()
#let hairline = 0.5pt + c.line

#let ink(verdict) = if verdict in ("worse", "better") { c.at(verdict) } else if verdict == "inconclusive" { c.muted } else { c.ink }
#let paint(verdict) = c.at(verdict + "_fill", default: c.neutral_fill)

// A word that is wider than its column may break anywhere. A figure stays with its percent sign.
#let soft(words, longest: 22) = {
  if words.len() <= longest { return words }
  show regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}]{" + str(longest) + ",}"): word => box(baseline: (at: top, shift: -0.73em), word.text.clusters().map(box).join())
  show regex("[+−]?[\d.,]+ %|\bI/O\b"): box
  words
}

// The room that text takes, in em, without the cost of laying it out.
#let ems(words) = 0.58 * (words.len() + words.clusters().len()) / 2
#let widest(texts) = calc.max(0, ..texts.map(ems))

#let aside(words) = text(0.84em, c.muted, soft(words))
#let caption(words) = block(sticky: true, below: 0.7em, text(1.08em, c.accent, weight: "semibold", soft(words)))
#let mark(numbers) = if numbers != "" { box(h(0.08em) + super(typographic: false, size: 0.68em, text(c.warn, weight: "bold", numbers))) }

#let figure-of(entry) = {
  let settled = entry.verdict in ("worse", "better")
  set text(ink(entry.verdict), number-width: "tabular")
  box(if settled { text(weight: "semibold", entry.text) } else { entry.text })
}

#let legend = text(0.84em, c.muted, style.legend.pairs().map(((verdict, words)) => {
  box(width: 0.75em, height: 0.75em, fill: paint(verdict), radius: 1pt) + h(0.35em) + words
}).join(h(1.1em)))

// A bar's figure stands across the axis from it, clear of its interval.
#let label-at(entry) = {
  let (low, high) = if entry.interval == none { (0, 0) } else { entry.interval }
  if entry.number != none and entry.number > 0 { (side: -1, at: calc.min(low, 0)) } else { (side: 1, at: calc.max(high, 0)) }
}

// Where a value lies in a panel of this width, leaving room for the figures on both sides.
#let ruler(data, width, room) = {
  let (low, high) = data.scale
  let labels = data.rows.map(row => row.bars.map(label-at)).flatten()
  let reach(side, end) = labels.filter(each => each.side == side).map(each => calc.min(calc.abs(each.at), calc.abs(end))).dedup()
  let (before, after) = (reach(-1, low), reach(1, high))
  let zone(end, starts, unit) = calc.max(calc.abs(end) * unit, ..starts.map(start => start * unit + room))
  let unit = width / (high - low)
  for _ in range(40) {
    if zone(low, before, unit) + zone(high, after, unit) <= width { break }
    unit *= 0.96
  }
  let zero = zone(low, before, unit)
  value => zero + calc.clamp(value, low, high) * unit
}

#let bar(entry, at, width, height) = block(width: 100%, height: height, {
  if entry.number != none {
    let (from, to) = (at(calc.min(entry.number, 0)), at(calc.max(entry.number, 0)))
    place(horizon, dx: from, rect(width: to - from, height: calc.min(0.64 * height, 1.9em), fill: paint(entry.verdict)))
    if entry.interval != none {
      let (from, to) = entry.interval.map(at)
      place(horizon, dx: from, line(length: to - from, stroke: 0.7pt + c.ink))
    }
  }
  place(dx: at(0), line(angle: 90deg, length: height, stroke: 0.6pt + c.muted))
  let label = label-at(entry)
  let words = text(0.92em, figure-of(entry) + mark(entry.marks))
  if label.side > 0 { place(left + horizon, dx: at(label.at) + 0.4em, words) } else { place(right + horizon, dx: at(label.at) - width - 0.4em, words) }
})

#let chart(data, height: 1.85em) = block(breakable: false, width: 100%, layout(page => {
  block(below: 0.9em, grid(columns: (1fr, auto), align: bottom, caption(data.title), legend))
  let grouped = data.rows.any(row => row.group != "")
  let (count, em) = (data.panels.len(), 1em.to-absolute())
  let needs = (if grouped { ("group", "label") } else { ("label",) }).map(key => (0.92 * widest(data.rows.map(row => row.at(key))) + 1.2) * em)
  let labels = needs.map(need => need * calc.min(1, page.width * if count > 2 { 0.4 } else { 0.52 } / needs.sum()))
  let width = (page.width - labels.sum()) / count - 1.3 * em
  let room = widest(data.rows.map(row => row.bars.map(entry => entry.text + entry.marks)).flatten()) * 0.86 + 0.5
  let at = ruler(data, width, room * em)
  let cells = ()
  if data.panels.any(panel => panel != "") {
    cells += labels.map(_ => [])
    cells += data.panels.map(panel => grid.cell(align: center + bottom, inset: (x: 0.4em, bottom: 0.5em),
      text(0.92em, weight: "semibold", soft(panel, longest: 14))))
  }
  for (place, row) in data.rows.enumerate() {
    let first = place == 0 or data.rows.at(place - 1).group != row.group
    if first or (not grouped and row.within == "") { cells.push(grid.hline(stroke: hairline)) }
    let padded = pad.with(y: 0.3em, right: 0.6em)
    if grouped and first {
      let rest = data.rows.slice(place)
      let span = rest.position(each => each.group != row.group)
      cells.push(grid.cell(rowspan: if span == none { rest.len() } else { span },
        padded(text(0.92em, weight: "semibold", soft(row.group, longest: 14)))))
    }
    let label = text(0.92em, if row.within != "" { c.muted } else { c.ink }, soft(row.label, longest: 14))
    cells.push(padded(left: if row.within != "" { 1em } else { 0em }, label))
    cells += row.bars.map(entry => grid.cell(fill: c.soft, stroke: (left: 0.5em + white), inset: (left: 0.8em, right: 0.5em), bar(entry, at, width, height)))
  }
  set par(leading: 0.35em)
  grid(columns: labels + (1fr,) * count, align: horizon, ..cells, grid.hline(stroke: hairline))
  let whiskers = data.rows.any(row => row.bars.any(entry => entry.interval != none))
  block(above: 0.6em, aside(data.note + if whiskers { " A thin line is the 95 % interval." }))
}))

#let pen(curve) = (paint: rgb(curve.colour), thickness: 1.3pt, dash: (solid: none, dash: "dashed", dot: "dotted").at(curve.dash), join: "round")
#let small = text.with(0.84em, c.muted)
#let line-key(data) = small(data.curves.map(each => box(box(baseline: -0.3em, line(length: 1.8em, stroke: pen(each))) + h(0.35em) + each.name)).join(h(1.1em)))

#let plot(data, height) = pad(left: (widest(data.ticks.map(tick => tick.text)) + 0.6) * 1em, block(width: 100%, height: height, {
  for (tick, y) in data.levels {
    place(dy: y * 1%, line(length: 100%, stroke: hairline))
    place(right, dx: -100% - 0.5em, dy: y * 1% - 0.3em, small(tick.text))
  }
  for (name, x) in data.named_places { place(center, dx: x * 1% - 50%, dy: 100% + 0.6em, small(name)) }
  for (name, x) in data.rules {
    place(dx: x * 1%, line(angle: 90deg, length: height, stroke: (paint: c.muted, thickness: 0.6pt, dash: "dotted")))
    place(center, dx: x * 1% - 50%, dy: -0.95em, text(0.84em, weight: "bold", name))
  }
  let dot = if data.places.len() * data.abreast > 24 { 1.1pt } else { 2pt }
  for (curve, points) in data.drawn {
    let spots = points.map(((_, x, y)) => (x * 1%, y * 1%))
    for (from, to) in spots.windows(2) { place(line(start: from, end: to, stroke: pen(curve))) }
    for (x, y) in spots { place(dx: x - dot, dy: y - dot, circle(radius: dot, fill: pen(curve).paint)) }
  }
}))

#let line-chart(data) = block(breakable: false, width: 100%, {
  caption(data.title)
  block(below: 1em, grid(columns: (auto, 1fr), column-gutter: 2em, align: (left, right), small(data.y_title), line-key(data)))
  plot(data, 15em)
  block(above: 2em, width: 100%, align(center, small(data.x_title)))
  block(above: 0.8em, aside(data.note))
})

#let numeric(column) = column.style in ("number", "percent")

#let column-groups(columns) = {
  let spans = ()
  for column in columns {
    if spans.len() > 0 and spans.last().name == column.group { spans.last().count += 1 } else { spans.push((name: column.group, count: 1)) }
  }
  spans.map(span => table.cell(colspan: span.count, align: center + bottom, stroke: none, inset: (x: 0.3em, y: 0em),
    if span.name != "" { block(width: 100%, inset: (y: 0.4em), stroke: (bottom: 0.5pt + c.muted), text(weight: "semibold", soft(span.name, longest: 14))) }))
}

#let table-cell(entry, column) = {
  if column.style == "code" { return text(font: "DejaVu Sans Mono", 0.9em, entry.text) }
  if column.style == "short" { return text(if entry.verdict == "" { c.muted } else { ink(entry.verdict) }, soft(entry.text)) }
  if not numeric(column) { return soft(entry.text, longest: 18) }
  figure-of(entry)
  if entry.marks != "" { box(width: 0pt, align(left, box(width: 3em, mark(entry.marks)))) }
  if entry.note != "" { linebreak() + box(text(0.8em, c.muted, entry.note)) }
}

// In em. Figures and units never wrap; text takes what is left, in proportion to its length.
#let column-needs(data) = data.columns.enumerate().map(((at, column)) => {
  let entries = data.lines.map(line => line.entries.at(at))
  let need = widest(entries.map(entry => entry.text))
  if column.style == "text" { return calc.clamp(need + 1, 6, 26) }
  let heading = calc.min(ems(column.label), calc.clamp(widest(column.label.split()), if data.columns.len() > 8 { 5 } else { 8 }, 8))
  calc.max(need, heading, 0.7 * widest(entries.map(entry => entry.note))) + if column.style == "percent" { 1.7 } else { 1.1 }
})

#let data-table(data) = block(breakable: data.lines.len() > 14, width: 100%, {
  if data.title != "" { caption(data.title) }
  let count = data.columns.len()
  let cells = ()
  for (at, line) in data.lines.enumerate() {
    if line.group != "" and (at == 0 or data.lines.at(at - 1).group != line.group) {
      cells.push(table.header(level: 2, table.cell(colspan: count, fill: c.soft, text(c.muted, weight: "semibold", soft(line.group)))))
    }
    cells += line.entries.zip(data.columns).map(((entry, column)) => {
      if line.strong and column.style != "short" { text(weight: "semibold", table-cell(entry, column)) } else { table-cell(entry, column) }
    })
  }
  let needs = data.columns.zip(column-needs(data))
  let least = needs.map(((column, need)) => if column.style == "text" { calc.min(need, 14) } else { need }).sum()
  layout(page => {
    set text(calc.min(8.2pt, page.width / least))
    set par(leading: 0.4em)
    table(
      columns: needs.map(((column, need)) => if column.style == "text" { need * 1fr } else { need * 1em }),
      align: (x, y) => if numeric(data.columns.at(x)) { right } else { left },
      inset: (x, y) => (left: 0.5em, right: if data.columns.at(x).style == "percent" { 1.1em } else { 0.5em }, y: 0.55em),
      stroke: (x, y) => (bottom: hairline),
      table.header(
        ..if data.columns.any(column => column.group != "") { column-groups(data.columns) },
        ..data.columns.map(column => table.cell(stroke: (bottom: 0.7pt + c.ink),
          align(bottom, text(c.muted, weight: "medium", soft(column.label, longest: 9))))),
      ),
      ..cells,
    )
  })
  if data.note != "" { block(above: 0.6em, aside(data.note)) }
})

#let badge(number) = box(width: 1.35em, height: 1.35em, radius: 50%, fill: if number == "" { c.line } else { c.warn },
  align(center + horizon, text(0.8em, if number == "" { c.muted } else { white }, weight: "bold", if number == "" { "i" } else { number })))

#let findings(items, gap: 0.85em) = grid(columns: (auto, 1fr), column-gutter: 0.6em, row-gutter: gap, ..items.map(item => (
  move(dy: -0.3em, badge(item.number)), text(weight: "semibold", soft(item.label) + ". ") + soft(item.detail),
)).flatten())

#let listing(data) = block(width: 100%, {
  if data.title != "" { caption(data.title) }
  if data.items.all(item => item.label == "") {
    list(..data.items.map(item => soft(item.detail)))
  } else {
    grid(columns: (10em, 1fr), row-gutter: 1em, ..data.items.map(item => (text(c.muted, item.label), soft(item.detail))).flatten())
  }
  if data.note != "" { block(above: 0.6em, text(c.muted, data.note)) }
})
