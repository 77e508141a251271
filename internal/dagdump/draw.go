package dagdump

import (
	"bytes"
	"fmt"
)

// MaxDrawn is the most nodes that are drawn. The time for a layout grows much faster than the graph.
const MaxDrawn = 250

// WhyNotDrawn returns why a picture is given as text, or "" if it can be drawn.
func (p *Picture) WhyNotDrawn() string {
	if p.Size <= MaxDrawn {
		return ""
	}
	return fmt.Sprintf("This block is too large to draw: it has %d nodes, and the limit is %d.", p.Size, MaxDrawn)
}

// Draw returns each picture as SVG, or nil for one that is too large. All go
// through layout at once, since starting Graphviz costs more than most blocks do.
func Draw(pictures []*Picture, layout func(dot []byte) ([]byte, error)) ([][]byte, error) {
	var source []byte
	var drawn []int
	for i, p := range pictures {
		if p.WhyNotDrawn() == "" {
			dot, err := p.DOT()
			if err != nil {
				return nil, err
			}
			source, drawn = append(source, dot...), append(drawn, i)
		}
	}
	images := make([][]byte, len(pictures))
	if len(drawn) == 0 {
		return images, nil
	}
	rest, err := layout(source)
	if err != nil {
		return nil, err
	}
	for n, i := range drawn {
		start, end := bytes.Index(rest, []byte("<svg")), bytes.Index(rest, []byte("</svg>"))
		if start < 0 || end < start {
			return nil, fmt.Errorf("the layout gave %d pictures for %d graphs", n, len(drawn))
		}
		images[i], rest = append(bytes.Clone(rest[start:end]), "</svg>\n"...), rest[end+1:]
	}
	return images, nil
}
