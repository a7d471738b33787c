package render

import (
	"gcedrift/internal/ops/gcloud"
	"gcedrift/internal/report/render/markup"
	"gcedrift/reconcile"
)

// document is what a command says, before a format is chosen. Its blocks hold
// plain text, which the writers in text.go and markdown.go escape.
type document []block

type block interface {
	text(terminal)
	markdown(markdownPage)
}

func (d *document) add(blocks ...block) { *d = append(*d, blocks...) }

// addList adds nothing for no items.
func (d *document) addList(h heading, items bullets) {
	if len(items) > 0 {
		d.add(h, items)
	}
}

// addScript ends with the command that runs the script, or says how to get one.
func (d *document) addScript(options Options, with, without string) {
	if options.Script == "" {
		d.add(conclusion{sentence: without})
	} else {
		d.add(conclusion{sentence: with}, commands{options.scriptCommand()})
	}
}

type (
	// title names a page. A terminal leaves it out.
	title     string
	heading   string
	paragraph string
	// prose is the one block that is not escaped: escape what others wrote before it goes in.
	prose    string
	bullets  []string
	commands []string
	steps    []gcloud.Step
	// problems are what could not be read.
	problems []string
	warnings []reconcile.Advice
)

// conclusion is a line in bold, which a terminal may colour.
type conclusion struct {
	sentence string
	color    markup.Style
}

// obstacle is what stands in the way of commands. Its word is "refused" or the like.
type obstacle struct {
	word string
	gcloud.Obstacle
}

// diffs are file edits, with paths that start from base.
type diffs struct {
	base  string
	files []reconcile.FileDiff
}

// headline is a finding in one line.
type headline struct {
	// word is a severity, or what was decided.
	word  string
	color markup.Style
	// minor findings are listed on a terminal by their kind, not their word.
	minor                          bool
	resource, kind, place, summary string
}

// card is a finding in full.
type card struct {
	headline
	// columns name the values in each row, which follow an attribute's path.
	columns []string
	rows    []cells
	fields  []field
	// advice are separate things to do; wayOut are the parts of one.
	advice, wayOut []reconcile.Advice
}

// cells are an attribute's values: on one line each, and as texts that may have several.
type cells struct {
	path          string
	values, texts []string
}

// field is texts under a label. An empty one is left out.
type field struct {
	label string
	texts []string
	// isCode marks a name or a path; inHeadline, what a terminal shows there already.
	isCode, inHeadline bool
}

func labelled(label string, texts ...string) field { return field{label: label, texts: texts} }

// review is the whole page of a scan or a guard. A terminal ends with the
// conclusion; Markdown starts with it, and shrinks to fit a pull request's comment.
type review struct {
	command    string
	conclusion conclusion
	problems   problems
	cards      []card
	// overflow is the title over the cards that have room only for their headline.
	overflow string
	// halfForCards keeps half of a comment for the rest, even if every card would fit.
	halfForCards bool
	// A review has checks that ran, or commands to run next.
	checks   []field
	next     commands
	listings []listing
	notes    []string
	// lastWord ends the text, and is a note elsewhere.
	lastWord string
}

// listing is a long list of little weight: headlines, or names in groups.
type listing struct {
	title string
	// suffix follows the title on a terminal. Markdown adds a count of its own.
	suffix    string
	headlines []headline
	groups    []group
	// names, if set, are what Markdown lists in place of the groups.
	names []string
	// unfolded keeps Markdown from hiding the list behind a click.
	unfolded bool
}
