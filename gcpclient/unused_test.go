package gcpclient

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOnlyAProjectWhoseOwnAPIIsDisabledCountsAsEmpty(t *testing.T) {
	for _, test := range []struct {
		reason, named, quotaProject string
		mayBeUnused, isEmpty        bool
	}{
		{"accessNotConfigured", "shop", "", true, true},
		{"accessNotConfigured", "shop", "billing", true, true},
		{"accessNotConfigured", "billing", "billing", true, false},
		{"accessNotConfigured", "shop", "", false, false},
		{"forbidden", "shop", "", true, false},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, `{"error":{"code":403,"message":"Not in project %s.","errors":[{"reason":%q}]}}`, test.named, test.reason)
		}))
		t.Cleanup(server.Close)
		client, err := New(t.Context(), Options{Endpoint: server.URL, AccessToken: "token", QuotaProject: test.quotaProject})
		if err != nil {
			t.Fatal(err)
		}
		read := client.List(t.Context(), Request{Project: "shop", Collections: []string{"disks", "project"}, MayBeUnused: test.mayBeUnused})
		if isEmpty := len(read.Gaps) == 0; isEmpty != test.isEmpty {
			t.Errorf("%+v: gaps %v", test, read.Gaps)
		}
	}
}
