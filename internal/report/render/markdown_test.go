package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"gcedrift/reconcile"
)

func TestHostileTextMakesNoMarkdown(t *testing.T) {
	for _, page := range []string{
		reportAs(t, "markdown", poisoned(sampleReport(t)), Options{}),
		adoptionAs(t, "markdown", poisoned(sampleAdoption(t)), Options{}),
	} {
		source := []byte(page)
		document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
		cells := 0
		err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			switch kind := node.Kind().String(); {
			case !entering:
			case slices.Contains([]string{"Link", "AutoLink", "Image", "RawHTML", "Strikethrough", "Blockquote"}, kind):
				t.Errorf("the text made a %s", kind)
			case kind == "HTMLBlock" && strings.Contains(string(node.Lines().Value(source)), "evil"):
				t.Errorf("raw HTML: %s", node.Lines().Value(source))
			case kind == "Heading" && string(node.Lines().Value(source)) == "evil":
				t.Error("the text made a heading")
			case kind == "TableCell" && node.Parent().Kind().String() == "TableRow":
				if cells++; node.ChildCount() != 1 || node.FirstChild().Kind() != ast.KindCodeSpan {
					t.Errorf("a cell is not one code span: %s", node.Lines().Value(source))
				}
			}
			return ast.WalkContinue, nil
		})
		if err != nil || cells != 4*5 {
			t.Errorf("%d cells, %v", cells, err)
		}
	}
}

func TestMarkdownFitsACommentAndCountsTheRest(t *testing.T) {
	for _, n := range []int{5, 100, 150, 400, 5000} {
		report := largeReport(t, n)
		report.Ignored, report.Resolved = report.Findings, report.Findings
		report.Errors = slices.Repeat([]reconcile.Problem{{Message: strings.Repeat("<", 5000)}}, n)
		page := reportAs(t, "markdown", report, Options{})
		if len(page) > commentLimit {
			t.Errorf("%d findings take %d bytes", n, len(page))
		}
		wantAll(t, page, "### data-loss", "gcedrift adopt infra", "google_compute_url_map")

		urgent, _, _ := strings.Cut(page[max(0, strings.Index(page, "### data-loss")):], "### Next")
		accounted := len(regexp.MustCompile(`(?m)^(### |- \*\*)(data-loss|outage|change)`).FindAllString(urgent, -1))
		if match := regexp.MustCompile(`_(\d+) more left out`).FindStringSubmatch(urgent); match != nil {
			omitted, _ := strconv.Atoi(match[1])
			accounted += omitted
		}
		if want := n * 3 / 5; accounted != want {
			t.Errorf("%d of %d findings are shown or counted", accounted, want)
		}
	}
}

func TestOneHugeFindingStillGetsALine(t *testing.T) {
	report := sampleReport(t)
	report.Findings[0].Summary = strings.Repeat("long ", 50_000)
	page := reportAs(t, "markdown", report, Options{})
	wantAll(t, page, `google_compute_disk.data["db"]`, "google_compute_instance.web[1]")
	if len(page) > commentLimit {
		t.Errorf("%d bytes", len(page))
	}
}
