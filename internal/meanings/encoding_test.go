package meanings

import (
	"bytes"
	"debug/elf"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/llc-go/llc-go/internal/obj"
	"github.com/llc-go/llc-go/internal/testtool"
)

// TestEncodings compares the bytes and the relocations of every form with those that llvm-mc makes of its text.
func TestEncodings(t *testing.T) {
	forEachProcessor(t, func(t *testing.T, p *processor) {
		assembler := testtool.Need(t, "llvm-mc-22", "llvm-22")
		reached := map[string]bool{}
		for _, config := range p.configs {
			target := p.open(t, config)
			var instances []*instance
			for _, r := range target.records() {
				if !r.Needs.MetBy(target.Features) || r.Name == p.prefix {
					continue
				}
				counts := target.chooser(r, false).instances(r, func(in *instance) bool {
					instances = append(instances, in)
					return true
				})
				for i, n := range counts {
					if form := fmt.Sprintf("%s: form %d", r, i+1); n != skipped {
						reached[form] = reached[form] || n > 0
					}
				}
				reached[r.String()] = true
			}
			target.compareEncodings(t, exec.Command(assembler, "-triple="+config.Arch+"-linux-"+config.Environment, "-filetype=obj", "-o", "-"), instances)
		}
		records := p.open(t, p.configs[0]).records()
		for _, r := range records {
			if !reached[r.String()] && !p.leavesToOther(t, r) {
				t.Errorf("%s: no configuration has its features", r)
			}
		}
		for _, form := range slices.Sorted(maps.Keys(reached)) {
			if !reached[form] {
				t.Errorf("%s: no operands reach it", form)
			}
		}
		t.Logf("%d forms of %d records", len(reached)-len(records), len(records))
	})
}

// leavesToOther reports whether a record belongs to another instruction set with the same table.
func (p *processor) leavesToOther(t *testing.T, r *record) bool {
	own := p.open(t, p.configs[0]).Table
	return slices.ContainsFunc(processors, func(other processor) bool {
		target := other.open(t, other.configs[0])
		return target.Table == own && r.Needs.MetBy(target.Features)
	})
}

func (t *target) compareEncodings(test *testing.T, assembler *exec.Cmd, instances []*instance) {
	write := func(asText bool) []byte {
		code, writer := make([]obj.Code, len(instances)), obj.WriteELF
		for i, in := range instances {
			code[i] = t.emit(in, asText, i)
			code[i].Name = "f" + strconv.Itoa(i)
		}
		if asText {
			writer = obj.WriteAssembly
		}
		file, err := writer(t.names.module, t.names.Names, &t.object.Object, obj.Options{PIC: t.Build.PIC}, code)
		if err != nil {
			test.Fatal(err)
		}
		return file
	}
	ours, theirs := functionsOf(test, write(false)), functionsOf(test, run(test, assembler, write(true)))
	failed := map[string]bool{}
	for i, in := range instances {
		if name := "f" + strconv.Itoa(i); (ours[name] != theirs[name] || ours[name] == "") && !failed[in.Name] {
			failed[in.Name] = true
			test.Errorf("%s: %s\n   is %.150s\nllvm-mc %.150s", in.record, t.describe(in), ours[name], theirs[name])
		}
	}
}

// run returns a command's output. It must succeed, and warn of nothing.
func run(t *testing.T, command *exec.Cmd, input []byte) []byte {
	var messages strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(input), &messages
	out, err := command.Output()
	if err != nil || messages.Len() > 0 {
		t.Fatalf("%s: %v\n%.3000s", command, err, &messages)
	}
	return out
}

// functionsOf describes the bytes and the relocations of each function in an object.
func functionsOf(t *testing.T, object []byte) map[string]string {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	check(err)
	symbols, err := file.Symbols()
	check(err)
	text, err := file.Section(".text").Data()
	check(err)
	relocations := map[uint64]string{}
	for _, s := range file.Sections {
		if s.Name == ".rel.text" || s.Name == ".rela.text" {
			data, err := s.Data()
			check(err)
			for ; len(data) > 0; data = data[s.Entsize:] {
				offset, description := relocation(file, symbols, data[:s.Entsize])
				relocations[offset] = description
			}
		}
	}
	functions := map[string]string{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC {
			continue
		}
		start := s.Value &^ 1 // which marks Thumb code
		functions[s.Name] = fmt.Sprintf("% x", text[start:start+s.Size])
		for i := range s.Size {
			if r := relocations[start+i]; r != "" {
				functions[s.Name] += fmt.Sprintf(", at %d %s", i, r)
			}
		}
	}
	return functions
}

// relocation describes an entry. Of a literal it gives only the type, since each writer names those in its own way.
func relocation(file *elf.File, symbols []elf.Symbol, entry []byte) (offset uint64, description string) {
	var index, typ uint32
	if order := file.ByteOrder; file.Class == elf.ELFCLASS64 {
		offset, index, typ, entry = order.Uint64(entry), order.Uint32(entry[12:]), order.Uint32(entry[8:]), entry[16:]
	} else {
		offset, index, typ, entry = uint64(order.Uint32(entry)), order.Uint32(entry[4:])>>8, uint32(entry[4]), entry[8:]
	}
	if index == 0 || symbols[index-1].Section != elf.SHN_UNDEF {
		return offset, fmt.Sprint("type ", typ)
	}
	return offset, fmt.Sprintf("type %d of %s, addend [% x]", typ, symbols[index-1].Name, entry)
}
