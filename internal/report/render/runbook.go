package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"gcedrift/internal/ops/runbook"
	"gcedrift/internal/report/render/markup"
)

// RunbookFormats lists the formats that Runbook takes.
func RunbookFormats() []string { return []string{"markdown", "text", "json"} }

// Runbook writes the runbook of a move, or of the swap of a disk.
func Runbook(w io.Writer, format string, r *runbook.Runbook, options Options) error {
	return writeAs(w, format, RunbookFormats(), r, runbookDocument, options)
}

func runbookDocument(r *runbook.Runbook, options Options) document {
	d := document{title("Runbook: " + r.Title)}
	var what bullets
	if r.To != "" {
		what = bullets{"From " + r.From, "To " + r.To}
	}
	for _, group := range r.Groups {
		what = append(what, "Instance group "+group.From+" becomes "+group.To)
		for _, service := range group.Services {
			what = append(what, "The backend of "+service+" follows it")
		}
	}
	d.addList(heading("The "+r.Noun()), what)
	d.addList("What cannot move", r.CannotMove)
	if len(r.Refusals) > 0 {
		for _, refusal := range r.Refusals {
			d.add(obstacle{"refused", refusal})
		}
		return append(d, conclusion{sentence: "No " + r.Noun() + " was planned: " + count(len(r.Refusals), "thing") + " to settle first."})
	}
	where := "Run them in the root's folder"
	if !isHere(r.Root) {
		where += ", " + r.Root
	}
	where += ". No old disk is deleted before a real plan is empty, so no step can lose one."
	d.add(heading("Downtime"), orderTable(r.Order), paragraph(r.Downtime))
	if len(r.Quotas) > 0 {
		d.add(heading("Quota"), quotaTable(r.Quotas))
	}
	d.add(heading("Steps"), paragraph(where), steps(r.Steps))
	d.add(heading("Afterwards"), steps(r.Afterwards))
	d.add(heading("Rollback, while the originals exist"), steps(r.Rollback))
	d.addScript(options, "Nothing was changed. The script runs the steps; if it stops, run it again.",
		"Nothing was changed. Add --script FILE for a script that runs the steps, and can be resumed.")
	return d
}

func orderTable(order []runbook.Turn) grid {
	rows := grid{{"Order", "Address", "Disks", "Expected downtime"}}
	for i, turn := range order {
		downtime := "none"
		if turn.DowntimeMinutes > 0 {
			downtime = fmt.Sprintf("about %d minutes", turn.DowntimeMinutes)
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), turn.Address, fmt.Sprintf("%d GB", turn.DiskGB), downtime})
	}
	return rows
}

func quotaTable(quotas []runbook.Quota) grid {
	rows := grid{{"Metric", "In", "Needed", "Free"}}
	for _, quota := range quotas {
		free := "not known"
		if quota.Free != nil {
			free = strconv.FormatInt(*quota.Free, 10)
		}
		rows = append(rows, []string{quota.Metric, quota.Place(), strconv.FormatInt(quota.Needs, 10), free})
	}
	return rows
}

// grid is a table whose first row is its head.
type grid [][]string

func (g grid) text(t terminal) {
	widths := make([]int, len(g[0]))
	for _, row := range g {
		for i, cell := range row {
			widths[i] = max(widths[i], width(markup.Line(cell))+2)
		}
	}
	for _, row := range g {
		cells := []string{"  "}
		for i, cell := range row {
			cells = append(cells, pad(markup.Line(cell), widths[i]))
		}
		t.line(cells...)
	}
	t.line()
}

func (g grid) markdown(m markdownPage) {
	for i, row := range g {
		fmt.Fprintf(m, "| %s |\n", strings.Join(each(row, markup.Markdown), " | "))
		if i == 0 {
			m.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	m.WriteString("\n")
}
