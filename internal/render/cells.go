package render

import "golang.org/x/text/width"

// Cells is how many columns unpainted text takes up.
func Cells(text string) int {
	cells := 0
	for _, r := range text {
		cells += cellsOfRune(r)
	}
	return cells
}

func cellsOfRune(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Shorten cuts the middle out of text that takes more than some columns, which must
// be at least one. It keeps more of the end, where an address has its name and key.
func Shorten(text string, columns int) string {
	if Cells(text) <= columns {
		return text
	}
	runes := []rune(text)
	head, tail, used := 0, len(runes), 1
	for ; used+cellsOfRune(runes[head]) <= columns/3; head++ {
		used += cellsOfRune(runes[head])
	}
	for ; used+cellsOfRune(runes[tail-1]) <= columns; tail-- {
		used += cellsOfRune(runes[tail-1])
	}
	return string(runes[:head]) + "…" + string(runes[tail:])
}
