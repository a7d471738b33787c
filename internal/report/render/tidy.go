package render

import (
	"io"

	"gcedrift/reconcile"
)

// Tidying writes what tidy would do, or has done. Its text form is also a patch for git apply.
func Tidying(w io.Writer, format string, tidying *reconcile.Tidying, options Options) error {
	return writeAs(w, format, Formats(), tidying, tidyingDocument, options)
}

func tidyingDocument(tidying *reconcile.Tidying, options Options) document {
	var d document
	d.addList("To tidy", tidying.Steps)
	d.add(diffs{tidying.DiffBase, tidying.Files}, warnings(tidying.Warnings))
	verdict := "Nothing to tidy."
	switch files := count(len(tidying.Files), "file"); {
	case len(tidying.Files) == 0:
	case options.Outcome == Written:
		verdict = "Edited " + files + ", and changed no value. To take it back, run gcedrift undo."
	default:
		verdict = files + " to edit, with no change of any value. Nothing was changed; add --write to make the edits."
	}
	return append(d, conclusion{sentence: verdict})
}
