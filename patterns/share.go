package patterns

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/llc-go/llc-go/internal/table"
)

// sharing stores equal runs of a table's parts once. It then loads sooner, and matching waits less for memory.
type sharing struct {
	terms        runs[table.Term]
	steps        runs[table.Step]
	operands     runs[table.Operand]
	pieces       runs[table.Piece]
	termsWritten int // with the repeats
	texts        map[string]table.Text
	allTexts     strings.Builder
}

// runs finds a run in a slice by its hash.
type runs[T comparable] map[uint64]int32

var runSeed = maphash.MakeSeed()

// add returns where all has a run, which it appends if need be. all may have been cut short since the last call.
func (r *runs[T]) add(all *[]T, run []T) table.Span {
	if len(run) == 0 {
		return table.Span{}
	}
	var hash maphash.Hash
	hash.SetSeed(runSeed)
	for _, item := range run {
		maphash.WriteComparable(&hash, item)
	}
	start, ok := (*r)[hash.Sum64()]
	if end := int(start) + len(run); ok && end <= len(*all) && slices.Equal((*all)[start:end], run) {
		return table.Span{Start: start, Len: int32(len(run))}
	}
	if *r == nil {
		*r = runs[T]{}
	}
	(*r)[hash.Sum64()] = int32(len(*all))
	return extend(all, run...)
}

func (b *builder) addTerms(run ...table.Term) table.Span {
	b.termsWritten += len(run)
	return b.terms.add(&b.Terms, run)
}

// text returns where the table has a string.
func (b *builder) text(s string) table.Text {
	if _, ok := b.texts[s]; !ok && s != "" {
		b.texts[s] = table.Text{Start: int32(len(b.Texts)), Len: int32(len(s))}
		b.allTexts.WriteString(s)
		b.Texts = b.allTexts.String()
	}
	return b.texts[s]
}
