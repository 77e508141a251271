// Package debuginfo is a module's debug metadata, in one form for text and for bitcode.
//
// Metadata is most of a file that has it, so nothing is kept of a node but its place. A Reader decodes
// it when it is wanted. The numbers of nodes differ between text and bitcode: no output may depend on their order.
package debuginfo

import "github.com/llc-go/llc-go/internal/ir"

// ID names a node, or is 0 for none. Those up to Module.Shared mean the same throughout the module.
// Later ones belong to one body, unless they have the bit Inline.
type ID uint32

// Inline marks a node of text that has no number. The other bits are its place.
const Inline ID = 1 << 31

// Module is what a module that has debug information says at its top level.
type Module struct {
	Shared    ID
	Units     []ID
	Attached  []Attachment // to variables
	NewReader func() Reader
}

// BelongsToBody reports whether a node can be read only while its body is at hand.
func (m *Module) BelongsToBody(id ID) bool { return id > m.Shared && id&Inline == 0 }

// MaxScopeDepth bounds a walk from a scope to those around it, which in malformed metadata may not end.
const MaxScopeDepth = 1 << 16

// TooDeep is the error for a node whose scopes pass MaxScopeDepth.
func TooDeep(pos ir.Pos) *ir.Error {
	return &ir.Error{Pos: pos, Message: "the scopes around this node lie within themselves, or pass the limit of 65536"}
}

// Attachment joins a global to its node.
type Attachment struct {
	Global ir.GlobalID
	Node   ID
}

// Reader decodes nodes, other than 0. It panics with an *ir.Error if one is malformed.
type Reader interface {
	Read(id ID, into *Node)
	Location(id ID) Location

	// Enter lets it read the nodes of a body that has been parsed, in place of any other's.
	Enter(body int)
}

// Location is a place in the source. It has no Scope if there is none.
type Location struct {
	Line, Column     uint32
	Scope, InlinedAt ID
}

// Kind tells which of LLVM's classes a node has.
type Kind uint8

// The kinds.
const (
	Other Kind = iota
	Tuple
	Expression
	SourceLocation
	SourceFile
	CompileUnit
	BasicType
	DerivedType
	CompositeType
	SubroutineType
	StringType
	SubrangeType
	FixedPointType
	Subrange
	GenericSubrange
	Enumerator
	TemplateType
	TemplateValue
	Namespace
	SourceModule
	CommonBlock
	Subprogram
	Block
	BlockFile
	GlobalVariable
	GlobalExpression
	LocalVariable
	SourceLabel
	Import
	NumKinds
)

// Field is a part of a node. Kinds share those that play the same role.
type Field uint8

// The fields.
const (
	Unread Field = iota // any that makes no difference to the output
	Tag
	Name
	LinkageName
	Scope
	File
	Line
	Column
	Type // also a base type
	Size
	Align
	Offset
	Flags
	Encoding
	Elements // also a subroutine's types, and what a subprogram retains
	Value    // also a derived type's extra data
	Holder   // of a virtual table
	Templates
	Discriminator
	Convention
	Count
	Lower
	Upper
	Stride
	DataLocation
	Associated
	Allocated
	Rank
	Length
	IsUnsigned
	IsDefault
	IsLocal
	IsDefinition
	ExportsSymbols
	Directory
	ChecksumKind
	Checksum
	Language
	Producer
	Emission
	Enums
	Retained
	Globals
	Imports
	ScopeLine
	SubprogramFlags
	VirtualIndex
	Unit
	Declaration
	Argument
	Entity // also the variable of a GlobalExpression
	Computation
	InlinedAt
	numFields
)

// Form tells what a field holds.
type Form uint8

// The forms.
const (
	Absent Form = iota
	IsNumber
	IsNode
	IsText
	IsGlobal
)

// Node is a decoded node. A field that is read in another form than it has gives zero.
type Node struct {
	Kind  Kind
	Pos   ir.Pos
	Parts []uint64 // of a Tuple, each an ID, which is 0 for what is no node; of an Expression, its words

	// A number in Value has 128 bits, extended by its sign. Width is that of its type, or 0 if it has none.
	High  uint64
	Width int

	forms  [numFields]Form
	values [numFields]uint64
	texts  [][]byte
}

// Reset makes n a node without fields.
func (n *Node) Reset(kind Kind, pos int) {
	n.Kind, n.Pos, n.Parts, n.texts, n.forms = kind, ir.Pos(pos), n.Parts[:0], n.texts[:0], [numFields]Form{}
}

// Set gives a field any form but IsText.
func (n *Node) Set(f Field, form Form, value uint64) { n.forms[f], n.values[f] = form, value }

// SetText makes a field a string, which must outlive the node.
func (n *Node) SetText(f Field, text []byte) {
	n.Set(f, IsText, uint64(len(n.texts)))
	n.texts = append(n.texts, text)
}

// SetConstant makes a field a number, of which the low width bits count. One of more than 128 bits is left out.
func (n *Node) SetConstant(f Field, low, high uint64, width int) {
	switch unused := uint(128 - width); {
	case width > 128 || width == 0:
		return
	case width > 64:
		high = uint64(int64(high<<unused) >> unused)
	default:
		low = uint64(int64(low<<(unused-64)) >> (unused - 64))
		high = uint64(int64(low) >> 63)
	}
	if n.Set(f, IsNumber, low); f == Value {
		n.High, n.Width = high, width
	}
}

// Form tells what a field holds.
func (n *Node) Form(f Field) Form { return n.forms[f] }

func (n *Node) get(f Field, form Form) uint64 {
	if n.forms[f] != form {
		return 0
	}
	return n.values[f]
}

// Number returns a field's number. True is 1.
func (n *Node) Number(f Field) uint64 { return n.get(f, IsNumber) }

// Ref returns the node that a field names.
func (n *Node) Ref(f Field) ID { return ID(n.get(f, IsNode)) }

// Global returns the global whose address a field holds.
func (n *Node) Global(f Field) ir.GlobalID { return ir.GlobalID(n.get(f, IsGlobal)) }

// Text returns a field's string.
func (n *Node) Text(f Field) []byte {
	if n.forms[f] != IsText {
		return nil
	}
	return n.texts[n.values[f]]
}

// EmitsNothing is the Emission of a unit whose metadata serves only the optimiser.
const EmitsNothing = 0

// The bits of Flags.
const (
	FlagAccess          = 3 // 1 for private, 2 for protected, 3 for public
	FlagDeclaration     = 1 << 2
	FlagVirtual         = 1 << 5
	FlagArtificial      = 1 << 6
	FlagExplicit        = 1 << 7
	FlagPrototyped      = 1 << 8
	FlagObjectPointer   = 1 << 10
	FlagVector          = 1 << 11
	FlagStaticMember    = 1 << 12
	FlagLValueReference = 1 << 13
	FlagRValueReference = 1 << 14
	FlagExportSymbols   = 1 << 15
	FlagBitField        = 1 << 19
	FlagNoReturn        = 1 << 20
	FlagByValue         = 1 << 22
	FlagByReference     = 1 << 23
	FlagEnumClass       = 1 << 24
	FlagBigEndian       = 1 << 27
	FlagLittleEndian    = 1 << 28
)

// The bits of SubprogramFlags.
const (
	SubprogramVirtuality = 3 // as DWARF numbers it
	SubprogramLocal      = 1 << 2
	SubprogramDefinition = 1 << 3
	SubprogramPure       = 1 << 5
	SubprogramElemental  = 1 << 6
	SubprogramRecursive  = 1 << 7
	SubprogramMain       = 1 << 8
	SubprogramDeleted    = 1 << 9
)
