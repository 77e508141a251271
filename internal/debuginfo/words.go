package debuginfo

import (
	"strconv"
	"strings"
	"sync"
)

// vocabulary has the words by which text names numbers, for each prefix. A word has the number after that of the word
// before it, unless it gives its own. Where the numbers are bits, they count places.
var vocabulary = [...]struct {
	prefix string
	isBits bool
	words  string
}{
	{"DW_TAG_", false, `array_type=1 class_type entry_point enumeration_type formal_parameter imported_declaration=8 label=10 lexical_block
		member=13 pointer_type=15 reference_type compile_unit string_type structure_type subroutine_type=21 typedef union_type
		unspecified_parameters variant common_block common_inclusion inheritance inlined_subroutine module ptr_to_member_type set_type
		subrange_type with_stmt access_declaration base_type catch_block const_type constant enumerator file_type friend namelist
		namelist_item packed_type subprogram template_type_parameter template_value_parameter thrown_type try_block variant_part
		variable volatile_type dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type partial_unit
		imported_unit condition=63 shared_type type_unit rvalue_reference_type template_alias coarray_type generic_subrange
		dynamic_type atomic_type call_site call_site_parameter skeleton_unit immutable_type
		GNU_template_template_param=0x4106 GNU_template_parameter_pack GNU_formal_parameter_pack LLVM_ptrauth_type=0x4300`},
	{"DW_ATE_", false, `address=1 boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal
		numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII`},
	{"DW_LANG_", false, `C89=1 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 PLI ObjC
		ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan
		C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal C_plus_plus_17=0x2a C_plus_plus_20 C17 Fortran18
		Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Metal=0x3d Ruby=0x40 Move Hylo
		Mips_Assembler=0x8001 GOOGLE_RenderScript=0x8e57 BORLAND_Delphi=0xb000`},
	{"DW_CC_", false, `normal=1 program nocall pass_by_reference pass_by_value BORLAND_safecall=0xb0 BORLAND_stdcall BORLAND_pascal
		BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall LLVM_vectorcall=0xc0 LLVM_Win64 LLVM_X86_64SysV
		LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll
		LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail`},
	{"DW_VIRTUALITY_", false, `none=0 virtual pure_virtual`},
	{"DW_OP_", false, `addr=3 deref=6 const1u=8 const1s const2u const2s const4u const4s const8u const8s constu consts dup drop over pick
		swap rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le lt ne skip
		regx=0x90 fbreg bregx piece deref_size xderef_size nop push_object_address bit_piece=0x9d implicit_value stack_value
		LLVM_fragment=0x1000 LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg
		LLVM_extract_bits_sext LLVM_extract_bits_zext`},
	{"DIFlag", false, `Zero=0 Private Protected Public IndirectVirtualBase=36 VirtualInheritance=0x30000`},
	{"DIFlag", true, `FwdDecl=2 AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped ObjcClassComplete ObjectPointer Vector
		StaticMember LValueReference RValueReference ExportSymbols SingleInheritance MultipleInheritance IntroducedVirtual BitField
		NoReturn TypePassByValue=22 TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed`},
	{"DISPFlag", false, `Zero=0`},
	{"DISPFlag", true, `Virtual=0 PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted ObjCDirect=11`},
	{"CSK_", false, `MD5=1 SHA1 SHA256`},
	{"", false, `false=0 true NoDebug=0 FullDebug LineTablesOnly DebugDirectivesOnly`},
}

// Words maps the words of the vocabulary to their numbers.
type Words struct {
	names  Strings
	values []uint64
}

// Vocabulary returns the words. Only a module with debug information in text makes them.
var Vocabulary = sync.OnceValue(func() *Words {
	w := new(Words)
	add := func(name string, value uint64) {
		w.names.Add([]byte(name))
		w.values = append(w.values, value)
	}
	for _, row := range vocabulary {
		var n uint64
		for word := range strings.FieldsSeq(row.words) {
			name, own, hasOwn := strings.Cut(word, "=")
			if n++; hasOwn {
				n, _ = strconv.ParseUint(own, 0, 64)
			}
			if row.isBits {
				add(row.prefix+name, 1<<n)
			} else {
				add(row.prefix+name, n)
			}
		}
	}
	const firstLiteral = 0x30
	for i, family := range [...]string{"DW_OP_lit", "DW_OP_reg", "DW_OP_breg"} {
		for n := range 32 {
			add(family+strconv.Itoa(n), uint64(firstLiteral+32*i+n))
		}
	}
	return w
})

// Find returns the number that a word stands for.
func (w *Words) Find(word []byte) (_ uint64, known bool) {
	if i := w.names.Find(word); i >= 0 {
		return w.values[i], true
	}
	return 0, false
}
