package meanings

import (
	"testing"

	"github.com/llc-go/llc-go/internal/asm"
	"github.com/llc-go/llc-go/internal/ir"
	"github.com/llc-go/llc-go/internal/obj"
)

// TestReassembly gives the printed text of every form to the project's own assembler, which must make the same bytes and relocations.
func TestReassembly(t *testing.T) {
	const perForm = 3
	forEachProcessor(t, func(t *testing.T, p *processor) {
		for _, config := range p.configs {
			target := p.open(t, config)
			for _, r := range target.records() {
				if !r.Needs.MetBy(target.Features) || r.Name == p.prefix {
					continue
				}
				counts, failed := map[int]int{}, false
				target.chooser(r, false).instances(r, func(in *instance) bool {
					if form := target.formOf(in); counts[form] < perForm && !failed && in.layout.gap < 1<<12 {
						counts[form]++
						failed = !target.reassembles(t, in)
					}
					return true
				})
			}
		}
	})
}

func (t *target) reassembles(test *testing.T, in *instance) (ok bool) {
	defer func() {
		if r := recover(); r != nil {
			test.Errorf("%s: %s: %v", in.record, t.describe(in), r)
		}
	}()
	write := func(writer func(*ir.Module, *obj.Names, *obj.Machine, obj.Options, []obj.Code) ([]byte, error), code obj.Code) []byte {
		code.Name = "f"
		file, err := writer(t.names.module, t.names.Names, &t.object.Object, obj.Options{PIC: t.Build.PIC}, []obj.Code{code})
		if err != nil {
			panic(err)
		}
		return file
	}
	text := string(write(obj.WriteAssembly, t.emit(in, true, 0)))
	assembled, _ := new(asm.Assembler).Module(t.Assembler(), []ir.AsmText{{Text: text}}, false)
	want, got := functionsOf(test, write(obj.WriteELF, t.emit(in, false, 0)))["f"], functionsOf(test, write(obj.WriteELF, *assembled))["f"]
	if got != want || got == "" {
		test.Errorf("%s: %s\n         is %.150s\nreassembled %.150s", in.record, t.describe(in), want, got)
	}
	return got == want
}
