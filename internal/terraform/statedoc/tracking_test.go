package statedoc

import "testing"

func TestUntrackBlanksANumericIDThatTheEntryHas(t *testing.T) {
	doc, err := Decode([]byte(`{"resources": [{"mode": "managed", "type": "google_compute_instance", "name": "db",
		"instances": [{"attributes": {"instance_id": "7", "name": "db"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	entry := doc.Get("google_compute_instance.db")
	for _, path := range []string{"instance_id", "disk_id"} {
		if err := entry.Untrack(path); err != nil {
			t.Fatal(err)
		}
	}
	if got := string(entry.Instance.Get("attributes")); got != `{"instance_id":"","name":"db"}` {
		t.Error(got)
	}
}
