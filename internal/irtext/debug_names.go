package irtext

import "github.com/llc-go/llc-go/internal/debuginfo"

// These are switches, and not tables, so that they cost nothing at start-up and hash nothing.

func kindOfNode(name []byte) debuginfo.Kind {
	switch string(name) {
	case "DIExpression":
		return debuginfo.Expression
	case "DILocation":
		return debuginfo.SourceLocation
	case "DIFile":
		return debuginfo.SourceFile
	case "DICompileUnit":
		return debuginfo.CompileUnit
	case "DIBasicType":
		return debuginfo.BasicType
	case "DIDerivedType":
		return debuginfo.DerivedType
	case "DICompositeType":
		return debuginfo.CompositeType
	case "DISubroutineType":
		return debuginfo.SubroutineType
	case "DIStringType":
		return debuginfo.StringType
	case "DISubrangeType":
		return debuginfo.SubrangeType
	case "DIFixedPointType":
		return debuginfo.FixedPointType
	case "DISubrange":
		return debuginfo.Subrange
	case "DIGenericSubrange":
		return debuginfo.GenericSubrange
	case "DIEnumerator":
		return debuginfo.Enumerator
	case "DITemplateTypeParameter":
		return debuginfo.TemplateType
	case "DITemplateValueParameter":
		return debuginfo.TemplateValue
	case "DINamespace":
		return debuginfo.Namespace
	case "DIModule":
		return debuginfo.SourceModule
	case "DICommonBlock":
		return debuginfo.CommonBlock
	case "DISubprogram":
		return debuginfo.Subprogram
	case "DILexicalBlock":
		return debuginfo.Block
	case "DILexicalBlockFile":
		return debuginfo.BlockFile
	case "DIGlobalVariable":
		return debuginfo.GlobalVariable
	case "DIGlobalVariableExpression":
		return debuginfo.GlobalExpression
	case "DILocalVariable":
		return debuginfo.LocalVariable
	case "DILabel":
		return debuginfo.SourceLabel
	case "DIImportedEntity":
		return debuginfo.Import
	}
	return debuginfo.Other
}

func fieldNamed(name []byte) debuginfo.Field {
	switch string(name) {
	case "tag":
		return debuginfo.Tag
	case "name", "filename":
		return debuginfo.Name
	case "linkageName":
		return debuginfo.LinkageName
	case "scope":
		return debuginfo.Scope
	case "file":
		return debuginfo.File
	case "line":
		return debuginfo.Line
	case "column":
		return debuginfo.Column
	case "type", "baseType":
		return debuginfo.Type
	case "size":
		return debuginfo.Size
	case "align":
		return debuginfo.Align
	case "offset":
		return debuginfo.Offset
	case "flags":
		return debuginfo.Flags
	case "encoding", "virtuality":
		return debuginfo.Encoding
	case "elements", "types", "retainedNodes", "variables":
		return debuginfo.Elements
	case "value", "extraData":
		return debuginfo.Value
	case "vtableHolder", "containingType":
		return debuginfo.Holder
	case "templateParams":
		return debuginfo.Templates
	case "discriminator":
		return debuginfo.Discriminator
	case "cc":
		return debuginfo.Convention
	case "count":
		return debuginfo.Count
	case "lowerBound":
		return debuginfo.Lower
	case "upperBound":
		return debuginfo.Upper
	case "stride":
		return debuginfo.Stride
	case "dataLocation", "stringLocationExpression":
		return debuginfo.DataLocation
	case "associated":
		return debuginfo.Associated
	case "allocated":
		return debuginfo.Allocated
	case "rank":
		return debuginfo.Rank
	case "stringLength", "stringLengthExpression":
		return debuginfo.Length
	case "isUnsigned":
		return debuginfo.IsUnsigned
	case "defaulted":
		return debuginfo.IsDefault
	case "isLocal":
		return debuginfo.IsLocal
	case "isDefinition":
		return debuginfo.IsDefinition
	case "exportSymbols":
		return debuginfo.ExportsSymbols
	case "directory":
		return debuginfo.Directory
	case "checksumkind":
		return debuginfo.ChecksumKind
	case "checksum":
		return debuginfo.Checksum
	case "language":
		return debuginfo.Language
	case "producer":
		return debuginfo.Producer
	case "emissionKind":
		return debuginfo.Emission
	case "enums":
		return debuginfo.Enums
	case "retainedTypes":
		return debuginfo.Retained
	case "globals":
		return debuginfo.Globals
	case "imports":
		return debuginfo.Imports
	case "scopeLine":
		return debuginfo.ScopeLine
	case "spFlags":
		return debuginfo.SubprogramFlags
	case "virtualIndex":
		return debuginfo.VirtualIndex
	case "unit":
		return debuginfo.Unit
	case "declaration":
		return debuginfo.Declaration
	case "arg":
		return debuginfo.Argument
	case "entity", "var":
		return debuginfo.Entity
	case "expr":
		return debuginfo.Computation
	case "inlinedAt":
		return debuginfo.InlinedAt
	}
	return debuginfo.Unread
}
