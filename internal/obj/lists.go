package obj

import (
	"fmt"
	"sort"

	"github.com/llc-go/llc-go/internal/ir"
)

// The variables that speak to the compiler, and are not emitted as they stand.
const (
	usedList         = "llvm.used"
	compilerUsedList = "llvm.compiler.used"
	constructorList  = "llvm.global_ctors"
	destructorList   = "llvm.global_dtors"
	metadataSection  = "llvm.metadata"
)

const defaultPriority = 65535

// placeList deals with a variable of appending linkage.
func (l *layout) placeList(g *ir.Global) {
	switch g.Name {
	case usedList, compilerUsedList:
	case constructorList:
		l.placeStructors(g, initArraySection)
	case destructorList:
		l.placeStructors(g, finiArraySection)
	default:
		l.refuse(g, "%q has appending linkage, which an object file cannot express", g.Name)
	}
}

// placeStructors puts constructors or destructors into sections that the linker
// sorts by priority. An entry is a priority, a function and, optionally, a global
// with which the entry is kept or dropped. A null function ends the list.
func (l *layout) placeStructors(g *ir.Global, array sectionKey) {
	pointer := int64(l.machine.PointerSize)
	var stride int64
	if types := l.module.Types; g.Type.Kind() == ir.KindArray {
		stride = types.Size(types.Elem(g.Type, 0))
	}
	if stride != 2*pointer && stride != 3*pointer {
		l.refuse(g, "%s must be an array of { i32, ptr, ptr }", g.Name)
		return
	}
	rest := g.Init.Relocs
	for entry := int64(0); len(rest) > 0 && rest[0].Offset == entry+pointer; entry += stride {
		function, key := rest[0], array
		rest = rest[1:]
		if len(rest) > 0 && rest[0].Offset < entry+stride && rest[0].Target != ir.NoGlobal {
			owner := &l.module.Globals[rest[0].Target]
			rest = rest[1:]
			if !isEmitted(owner) {
				continue
			}
			key.group = groupOf(owner)
		}
		if priority := uint32At(&g.Init, entry); priority < defaultPriority {
			// Five digits, for the linker scripts that sort by name.
			key.name = fmt.Sprintf("%s.%05d", key.name, priority)
		}
		function.Offset = 0
		it := item{kind: structorItem, index: int32(len(l.structors)), align: log2(int(pointer))}
		l.structors = append(l.structors, function)
		l.add(key, it, pointer, g.Pos)
	}
}

// uint32At reads four bytes of an initialiser.
func uint32At(data *ir.Data, offset int64) (value uint32) {
	for i := range int64(4) {
		after := sort.Search(len(data.Chunks), func(n int) bool { return data.Chunks[n].Offset > offset+i })
		if after == 0 {
			continue
		}
		if chunk := data.Chunks[after-1]; offset+i < chunk.Offset+int64(len(chunk.Bytes)) {
			value |= uint32(chunk.Bytes[offset+i-chunk.Offset]) << (8 * i)
		}
	}
	return value
}
