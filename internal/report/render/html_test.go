package render

import (
	"regexp"
	"testing"

	"gcedrift/reconcile"
)

func TestPageIsWholeAndSelfContained(t *testing.T) {
	page := reportAs(t, "html", sampleReport(t), sampleOptions)
	wantAll(t, page, "default-src &#39;none&#39;", "<td>10</td> <td>10</td> <td>60</td>", "db = { size = 60 }",
		"resize by ops@example.com", "The sandbox is changed by hand.", "google_compute_url_map")
	if outside := regexp.MustCompile(`src=|href="[^#]|url\(|@import|ZgotmplZ`).FindString(page); outside != "" {
		t.Errorf("the page holds %s", outside)
	}
	wantAll(t, reportAs(t, "html", &reconcile.Report{Complete: true}, Options{}), "Nothing needs attention")
}
