package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/dagdump"
	"github.com/llc-go/llc-go/isel"
)

// dump writes a block's picture if it is wanted, or keeps it until all of the function's can be drawn.
func (f *Function) dump(b *block, stage isel.Stage) error {
	if !slices.Contains(f.Stages, StageNames[stage]) && !slices.Contains(f.Stages, "all") {
		return nil
	}
	if f.Block != "" && f.Block != fmt.Sprint("b", b.id) && strings.TrimPrefix(f.Block, "%") != f.printer(f.Machine, b.id).Label() {
		return nil
	}
	f.DumpedBlocks++
	p, err := f.Selector.Picture(stage, StageNames[stage], b.id)
	if err != nil {
		return err
	}
	if f.Visit != nil {
		f.Visit(StageNames[stage], fmt.Sprint("b", b.id), p)
	}
	if f.Write == nil {
		return nil
	}
	write, suffix := p.Text, "txt"
	switch f.Format {
	case "svg", "html":
		b.pictures = append(b.pictures, picture{p, stage})
		return nil
	case "dot":
		write, suffix = p.DOT, "dot"
	}
	data, err := write()
	if err == nil {
		f.Write(f.fileName(b, stage, suffix), data)
	}
	return err
}

func (f *Function) fileName(b *block, stage isel.Stage, suffix string) string {
	return fmt.Sprintf("%s.b%d.%d-%s.%s", dagdump.FileStem(f.Source.Global()), b.id, stage+1, StageNames[stage], suffix)
}

// draw returns the image of each picture that was kept, or nil for one that is too large.
func (f *Function) draw() ([][]byte, error) {
	var pictures []*dagdump.Picture
	for _, b := range f.blocks {
		for _, p := range b.pictures {
			pictures = append(pictures, p.Picture)
		}
	}
	return dagdump.Draw(pictures, f.Layout)
}

func (f *Function) writeImages() error {
	images, err := f.draw()
	if err != nil {
		return err
	}
	for _, b := range f.blocks {
		for _, p := range b.pictures {
			if images[0] != nil {
				f.Write(f.fileName(b, p.stage, "svg"), images[0])
			} else if text, err := p.Text(); err != nil {
				return err
			} else {
				f.Write(f.fileName(b, p.stage, "txt"), append([]byte(p.WhyNotDrawn()+"\n"), text...))
			}
			images = images[1:]
		}
	}
	return nil
}
