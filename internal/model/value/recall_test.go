package value

import (
	"runtime"
	"runtime/debug"
	"testing"

	"gcedrift/internal/model/packed"
)

func TestRecallDecodesOnceAndHoldsNothing(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var recall Recall
	json := packed.Plain([]byte(`{"disks": [{"name": "boot"}]}`))
	decode := func() {
		if name := recall.Decode(json).Get("disks.0.name").Text(); name != "boot" {
			t.Errorf("got %q", name)
		}
	}
	decode()
	if allocations := testing.AllocsPerRun(10, func() { recall.Decode(json) }); allocations > 0 {
		t.Errorf("asking again took %v allocations", allocations)
	}
	held := recall.Decode(json)
	if runtime.GC(); recall.Decode(json) != held {
		t.Error("a document that is still held was decoded again")
	}
	if runtime.GC(); recall.record.Value() != nil {
		t.Error("the document outlived a collection")
	}
	decode()
}
