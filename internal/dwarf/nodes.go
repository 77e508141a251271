package dwarf

import (
	"cmp"
	dw "debug/dwarf"

	"github.com/llc-go/llc-go/internal/debuginfo"
)

// Attributes that package debug/dwarf does not name.
const (
	attrOldLinkageName dw.Attr = 0x2007
	attrVector         dw.Attr = 0x2107
	attrTemplateName   dw.Attr = 0x2110
)

// tags has that of each kind of node, unless the node gives its own.
var tags = [debuginfo.NumKinds]dw.Tag{
	debuginfo.BasicType: dw.TagBaseType, debuginfo.FixedPointType: dw.TagBaseType, debuginfo.SubroutineType: dw.TagSubroutineType,
	debuginfo.StringType: dw.TagStringType, debuginfo.SubrangeType: dw.TagSubrangeType, debuginfo.Subrange: dw.TagSubrangeType,
	debuginfo.GenericSubrange: dw.TagGenericSubrange, debuginfo.Enumerator: dw.TagEnumerator,
	debuginfo.TemplateType: dw.TagTemplateTypeParameter, debuginfo.TemplateValue: dw.TagTemplateValueParameter,
	debuginfo.Namespace: dw.TagNamespace, debuginfo.SourceModule: dw.TagModule, debuginfo.CommonBlock: dw.TagCommonDwarfBlock,
	debuginfo.Subprogram: dw.TagSubprogram, debuginfo.Block: dw.TagLexDwarfBlock, debuginfo.GlobalVariable: dw.TagVariable,
	debuginfo.LocalVariable: dw.TagVariable, debuginfo.SourceLabel: dw.TagLabel,
}

func tagOf(n *debuginfo.Node) dw.Tag {
	if n.Number(debuginfo.Argument) != 0 {
		return dw.TagFormalParameter
	}
	return cmp.Or(dw.Tag(uint16(n.Number(debuginfo.Tag))), tags[n.Kind], dw.TagUnspecifiedType)
}

// flagAttributes has the bits of a node's flags that are attributes by themselves.
var flagAttributes = [...]struct {
	bit  uint64
	name dw.Attr
}{
	{debuginfo.FlagDeclaration | debuginfo.FlagStaticMember, dw.AttrDeclaration}, {debuginfo.FlagStaticMember, dw.AttrExternal},
	{debuginfo.FlagArtificial, dw.AttrArtificial}, {debuginfo.FlagExplicit, dw.AttrExplicit}, {debuginfo.FlagPrototyped, dw.AttrPrototyped},
	{debuginfo.FlagVector, attrVector}, {debuginfo.FlagLValueReference, dw.AttrReference}, {debuginfo.FlagRValueReference, dw.AttrRvalueReference},
	{debuginfo.FlagExportSymbols, dw.AttrExportSymbols}, {debuginfo.FlagNoReturn, dw.AttrNoreturn}, {debuginfo.FlagEnumClass, dw.AttrEnumClass},
}

func (w *writer) flags(bits uint64) {
	const numAccesses = 4 // DWARF counts them from the other end
	for _, f := range flagAttributes {
		if bits&f.bit != 0 {
			w.flag(f.name, true)
		}
	}
	if access := bits & debuginfo.FlagAccess; access != 0 {
		w.number(dw.AttrAccessibility, numAccesses-access)
	}
}

// declared adds where a node stands in the source.
func (w *writer) declared(n *debuginfo.Node) {
	if line := n.Number(debuginfo.Line); line != 0 && n.Ref(debuginfo.File) != 0 {
		w.number(dw.AttrDeclFile, uint64(w.fileNumber(n.Ref(debuginfo.File))))
		w.number(dw.AttrDeclLine, line)
	}
}

// basics adds what any kind of node may have, and means the same in all.
func (w *writer) basics(n *debuginfo.Node) {
	w.text(dw.AttrName, n.Text(debuginfo.Name))
	w.declared(n)
	w.refer(dw.AttrType, n.Ref(debuginfo.Type))
	w.nonzero(dw.AttrAlignment, n.Number(debuginfo.Align)/8)
	w.flags(n.Number(debuginfo.Flags))
}

func (w *writer) linkageName(n *debuginfo.Node) {
	name, attribute := n.Text(debuginfo.LinkageName), dw.AttrLinkageName
	if len(name) > 0 && name[0] == 1 { // which only keeps a symbol from being mangled
		name = name[1:]
	}
	if w.Version < 4 {
		attribute = attrOldLinkageName
	}
	w.text(attribute, name)
}

// describe writes the entry of a node that has no code, and those of its children.
func (w *writer) describe(e, parent entryID, id debuginfo.ID, n *debuginfo.Node) {
	tag := tagOf(n)
	switch w.begin(e, parent, tag); n.Kind {
	case debuginfo.Subprogram:
		w.subprogramWithoutCode(e, id, n)
		return
	case debuginfo.Block:
	case debuginfo.GlobalVariable:
		w.globalVariable(id, n)
	case debuginfo.Import:
		w.basics(n)
		w.refer(dw.AttrImport, n.Ref(debuginfo.Entity))
	case debuginfo.Namespace:
		w.text(dw.AttrName, n.Text(debuginfo.Name))
		w.flag(dw.AttrExportSymbols, n.Number(debuginfo.ExportsSymbols) != 0)
	case debuginfo.TemplateType, debuginfo.TemplateValue:
		w.basics(n)
		w.flag(dw.AttrDefaultValue, n.Number(debuginfo.IsDefault) != 0 && w.Version >= 5)
		w.text(attrTemplateName, n.Text(debuginfo.Value))
		w.constant(dw.AttrConstValue, n)
	default:
		w.basics(n)
		w.typeAttributes(tag, n)
	}
	w.end()
	w.children(e, tag, n)
}

func (w *writer) children(e entryID, tag dw.Tag, n *debuginfo.Node) {
	switch {
	case n.Kind == debuginfo.SubroutineType:
		w.parameterTypes(e, n.Ref(debuginfo.Elements), true)
	case n.Kind == debuginfo.TemplateValue, tag == dw.TagTemplateAlias:
		w.elements(e, n.Ref(debuginfo.Value))
	case tag == dw.TagVariantPart:
		w.variants(e, n)
	default:
		w.elements(e, n.Ref(debuginfo.Elements))
	}
	w.elements(e, n.Ref(debuginfo.Templates))
}

// elements writes those of a tuple as children, in order.
func (w *writer) elements(parent entryID, tuple debuginfo.ID) {
	w.each(tuple, func(_ int, id debuginfo.ID) { w.element(parent, id) })
}

// element writes a child. One that others can refer to has just one entry; the rest may serve many parents.
func (w *writer) element(parent entryID, id debuginfo.ID) {
	if id == 0 || w.state(id).entry != 0 {
		return
	}
	switch n := w.enter(id); {
	case n.Kind == debuginfo.CompositeType && tagOf(n) != dw.TagVariantPart && tagOf(n) != dw.TagVariant:
		w.entryOf(id)
	case n.Kind == debuginfo.Subprogram, n.Number(debuginfo.Flags)&debuginfo.FlagStaticMember != 0, tagOf(n) == dw.TagTypedef:
		w.describe(w.reserveEntry(id), parent, id, n)
	default:
		w.describe(w.newEntry(), parent, id, n)
	}
	w.depth--
}

// constant adds the number in a node's Value, if it has one. The type says whether it has a sign.
func (w *writer) constant(name dw.Attr, n *debuginfo.Node) {
	if n.Form(debuginfo.Value) != debuginfo.IsNumber {
		return
	}
	switch low, width := n.Number(debuginfo.Value), cmp.Or(n.Width, 64); {
	case width <= 8:
		w.attribute(name, formData1).fixed(low&(1<<width-1), 1)
	case width <= 16:
		w.attribute(name, formData2).fixed(low, 2)
	case width <= 32:
		w.attribute(name, formData4).fixed(low, 4)
	case width <= 64, n.High == 0 && name == dw.AttrDiscrValue: // rustc once gave all of those 128 bits
		w.attribute(name, formData8).fixed(low, 8)
	default:
		w.wideConstant(name, low, n.High)
	}
}

func (w *writer) wideConstant(name dw.Attr, low, high uint64) {
	b := w.attribute(name, formBlock)
	b.unsigned(16)
	b.fixed(low, 8)
	b.fixed(high, 8)
}
