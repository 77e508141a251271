package dwarf

import (
	dw "debug/dwarf"
	"encoding/binary"

	"github.com/llc-go/llc-go/internal/debuginfo"
)

// dynamicAttributes are those that may be a number, a variable or an expression.
var dynamicAttributes = [...]struct {
	field debuginfo.Field
	name  dw.Attr
}{
	{debuginfo.Lower, dw.AttrLowerBound}, {debuginfo.Count, dw.AttrCount}, {debuginfo.Upper, dw.AttrUpperBound}, {debuginfo.Stride, dw.AttrStride},
	{debuginfo.DataLocation, dw.AttrDataLocation}, {debuginfo.Associated, dw.AttrAssociated}, {debuginfo.Allocated, dw.AttrAllocated},
	{debuginfo.Rank, dw.AttrRank}, {debuginfo.Length, dw.AttrStringLength},
}

// typeAttributes adds what is particular to a type, or to a part of one.
func (w *writer) typeAttributes(tag dw.Tag, n *debuginfo.Node) {
	const byReference, byValue, bigEndian, littleEndian = 4, 5, 1, 2
	size, flags := n.Number(debuginfo.Size), n.Number(debuginfo.Flags)
	switch tag {
	case dw.TagMember, dw.TagVariable, dw.TagInheritance:
		if n.Kind == debuginfo.DerivedType {
			w.member(tag, n)
		}
	case dw.TagEnumerator:
		w.enumerator(n)
	case dw.TagPtrToMemberType:
		w.refer(dw.AttrContainingType, n.Ref(debuginfo.Value))
	case dw.TagSubroutineType:
		w.refer(dw.AttrType, w.resultOf(n.Ref(debuginfo.Elements)))
		w.nonzero(dw.AttrCalling, n.Number(debuginfo.Convention))
	case dw.TagVariantPart:
		if n.Ref(debuginfo.Discriminator) != 0 {
			w.link(dw.AttrDiscr, w.reserveEntry(n.Ref(debuginfo.Discriminator)))
		}
	case dw.TagStructType, dw.TagClassType, dw.TagUnionType, dw.TagEnumerationType:
		if flags&debuginfo.FlagDeclaration == 0 || tag == dw.TagEnumerationType && size != 0 {
			w.number(dw.AttrByteSize, size/8)
		}
		if flags&debuginfo.FlagByValue != 0 {
			w.number(dw.AttrCalling, byValue)
		} else if flags&debuginfo.FlagByReference != 0 {
			w.number(dw.AttrCalling, byReference)
		}
		w.refer(dw.AttrContainingType, n.Ref(debuginfo.Holder))
	case dw.TagBaseType:
		w.number(dw.AttrByteSize, (size+7)/8)
		if w.nonzero(dw.AttrEncoding, n.Number(debuginfo.Encoding)); size%8 != 0 {
			w.number(dw.AttrBitSize, size)
		}
		if flags&debuginfo.FlagBigEndian != 0 {
			w.number(dw.AttrEndianity, bigEndian)
		} else if flags&debuginfo.FlagLittleEndian != 0 {
			w.number(dw.AttrEndianity, littleEndian)
		}
	case dw.TagPointerType, dw.TagReferenceType, dw.TagRvalueReferenceType:
		if size != 8*uint64(w.word) {
			w.nonzero(dw.AttrByteSize, size/8)
		}
	default:
		if tag != dw.TagArrayType || flags&debuginfo.FlagVector != 0 {
			w.nonzero(dw.AttrByteSize, size/8)
		}
		for _, a := range dynamicAttributes {
			w.dynamic(a.name, n, a.field)
		}
	}
}

func (w *writer) dynamic(name dw.Attr, n *debuginfo.Node, field debuginfo.Field) {
	switch n.Form(field) {
	case debuginfo.IsNumber:
		if value := int64(n.Number(field)); value != -1 || field != debuginfo.Count { // which stands for a count that is not known
			w.attribute(name, formSigned).signed(value)
		}
	case debuginfo.IsNode:
		var ok bool
		if e := w.look(n.Ref(field)); e.Kind != debuginfo.Expression {
			w.refer(name, n.Ref(field))
		} else if w.scratch, ok = appendWords(w.scratch[:0], e.Parts); ok {
			w.expression(name, w.scratch...)
		}
	}
}

func (w *writer) member(tag dw.Tag, n *debuginfo.Node) {
	const isVirtual = 1
	switch offset, flags := n.Number(debuginfo.Offset), n.Number(debuginfo.Flags); {
	case flags&debuginfo.FlagStaticMember != 0:
		w.constant(dw.AttrConstValue, n)
	case tag == dw.TagInheritance && flags&debuginfo.FlagVirtual != 0:
		// The base's offset lies that many bytes ahead of where the object's virtual table starts.
		w.scratch = append(AppendUnsigned(append(w.scratch[:0], opDuplicate, OpDeref), offset), OpMinus, OpDeref, OpPlus)
		w.expression(dw.AttrDataMemberLoc, w.scratch...)
		w.number(dw.AttrVirtuality, isVirtual)
	case flags&debuginfo.FlagBitField != 0:
		w.number(dw.AttrBitSize, n.Number(debuginfo.Size))
		w.number(dw.AttrDataBitOffset, offset)
	case w.Version < 3:
		w.scratch = binary.AppendUvarint(append(w.scratch[:0], OpPlusNumber), offset/8)
		w.expression(dw.AttrDataMemberLoc, w.scratch...)
	default:
		w.number(dw.AttrDataMemberLoc, offset/8)
	}
}

func (w *writer) enumerator(n *debuginfo.Node) {
	switch low, isUnsigned := n.Number(debuginfo.Value), n.Number(debuginfo.IsUnsigned) != 0; {
	case isUnsigned && n.High == 0:
		w.number(dw.AttrConstValue, low)
	case !isUnsigned && n.High == uint64(int64(low)>>63):
		w.attribute(dw.AttrConstValue, formSigned).signed(int64(low))
	default:
		w.wideConstant(dw.AttrConstValue, low, n.High)
	}
}

// variants writes the children of a variant part: the member that tells them apart, then a variant around each of the others.
func (w *writer) variants(part entryID, n *debuginfo.Node) {
	member := func(e, parent entryID, id debuginfo.ID, n *debuginfo.Node) {
		w.describe(e, parent, id, n)
		w.depth--
	}
	if id := n.Ref(debuginfo.Discriminator); id != 0 {
		member(w.state(id).entry, part, id, w.enter(id))
	}
	w.each(n.Ref(debuginfo.Elements), func(_ int, id debuginfo.ID) {
		if id == 0 {
			return
		}
		n := w.enter(id)
		variant := w.beginNew(part, dw.TagVariant)
		w.constant(dw.AttrDiscrValue, n)
		w.end()
		member(w.newEntry(), variant, id, n)
	})
}

// resultOf returns the first of a subroutine's types.
func (w *writer) resultOf(types debuginfo.ID) debuginfo.ID {
	if n := w.look(types); n.Kind == debuginfo.Tuple && len(n.Parts) > 0 {
		return debuginfo.ID(n.Parts[0])
	}
	return 0
}

// parameterTypes writes the mark of a variadic subroutine and, if wanted, a parameter for each of its types.
func (w *writer) parameterTypes(parent entryID, types debuginfo.ID, wanted bool) {
	w.each(types, func(i int, id debuginfo.ID) {
		switch {
		case i == 0, id != 0 && !wanted:
			return
		case id == 0:
			w.beginNew(parent, dw.TagUnspecifiedParameters)
		default:
			w.beginNew(parent, dw.TagFormalParameter)
			w.refer(dw.AttrType, id)
			const mostArtificial = 2 // the object, and a table for its virtual bases
			w.flag(dw.AttrArtificial, i <= mostArtificial && w.look(id).Number(debuginfo.Flags)&debuginfo.FlagArtificial != 0)
		}
		w.end()
	})
}
