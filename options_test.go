package llc

import (
	"strings"
	"testing"
)

func TestOptionsCheck(t *testing.T) {
	write := func(string, []byte) error { return nil }
	for _, o := range []Options{{}, {Level: O0, FloatABI: "hard", Dump: Dump{Stages: []string{"all", "built"}, Format: "dot", Write: write}}} {
		if err := o.check(); err != nil {
			t.Errorf("%+v: %v", o, err)
		}
	}
	for want, o := range map[string]Options{
		"Level 2":        {Level: 2},
		"FileType 3":     {FileType: 3},
		"FramePointer 4": {FramePointer: 4},
		"workers, -1":    {Workers: -1},
		`"firm"`:         {FloatABI: "firm"},
		`"baked"`:        {Dump: Dump{Stages: []string{"baked"}, Write: write}},
		`"png"`:          {Dump: Dump{Format: "png"}},
		"Write":          {Dump: Dump{Stages: []string{"all"}}},
	} {
		if err := o.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %s", o, err, want)
		}
	}
}
