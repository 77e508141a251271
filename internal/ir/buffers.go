package ir

// DefaultBufferSize is the least size of a buffer in a function that has no "stack-protector-buffer-size".
const DefaultBufferSize = 8

// maxBufferSearch bounds the types that are looked at, since a struct may repeat another at each level.
const maxBufferSearch = 4096

// BufferFlags returns the flags of an alloca of type t in f. They are 0 unless f may need a stack protector.
func (f *Func) BufferFlags(t Type) Flags {
	sig := f.Global().Sig
	if sig.Attrs&StackProtectors == 0 {
		return 0
	}
	budget := maxBufferSearch
	return f.Types.bufferFlags(t, sig.BufferSize, &budget)
}

func (ts *Types) bufferFlags(t Type, bufferSize int64, budget *int) (flags Flags) {
	switch *budget--; {
	case *budget < 0, t.Kind() == KindArray && ts.Elem(t, 0) == I8 && ts.Size(t) >= bufferSize:
		return HasArray | HasBuffer
	case t.Kind() == KindArray:
		return HasArray
	}
	for i := 0; t.Kind() == KindStruct && i < ts.Len(t) && flags&HasBuffer == 0; i++ {
		flags |= ts.bufferFlags(ts.Elem(t, i), bufferSize, budget)
	}
	return flags
}
