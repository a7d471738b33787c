package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/apply/journal"
	"gcedrift/internal/report/render/markup"
)

func undoCommand() *cli.Command {
	return &cli.Command{
		Name:      "undo",
		Usage:     "take back the last adopt or tidy that wrote, and what its script did",
		ArgsUsage: "[DIR]",
		Description: `Restores files and state, both or neither, from the record in .gcedrift. It refuses
to overwrite later work. Run it again to take back the change before that.

Example:
   gcedrift undo infra`,
		Flags:  []cli.Flag{autoApproveFlag(), terraformBinFlag()},
		Action: undo,
	}
}

func undo(c *cli.Context) error {
	if _, err := oneDir(c); err != nil {
		return err
	}
	if err := checkCanAsk(c); err != nil {
		return err
	}
	err := journal.Undo(c.Context, c.Args().First(), c.String("terraform-bin"), func(undoing journal.Undoing) bool {
		printUndoing(c.App.Writer, undoing)
		return approved(c, "Take it back?")
	})
	if err == nil {
		fmt.Fprintln(c.App.Writer, "Undone.")
	}
	return err
}

func printUndoing(out io.Writer, undoing journal.Undoing) {
	title := fmt.Sprintf("The change of %s in the workspace %s", undoing.Made.Format(time.RFC3339), undoing.Workspace)
	if undoing.Killed {
		title += " was killed halfway, and"
	}
	if len(undoing.Files)+len(undoing.Addresses) == 0 {
		fmt.Fprintln(out, markup.Line(title), "left nothing to restore; only its record goes.")
		return
	}
	fmt.Fprintln(out, markup.Line(title), "is taken back by restoring:")
	for _, path := range undoing.Files {
		fmt.Fprintln(out, "  file ", markup.Line(path))
	}
	for _, address := range undoing.Addresses {
		fmt.Fprintln(out, "  state", markup.Line(address))
	}
}

func autoApproveFlag() cli.Flag { return toggle("auto-approve", "do not ask before making the change") }

func checkCanAsk(c *cli.Context) error {
	if c.Bool("auto-approve") || isTerminal(c.App.Reader) {
		return nil
	}
	return errors.New("there is no terminal to ask on, so nothing was changed; pass --auto-approve to go on without a question")
}

// approved takes only "yes", as Terraform does. Ctrl-C is no.
func approved(c *cli.Context, question string) bool {
	if c.Bool("auto-approve") {
		return true
	}
	fmt.Fprintf(c.App.ErrWriter, "%s Only \"yes\" goes on: ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.App.Reader).ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()
	select {
	case line := <-answer:
		return line == "yes"
	case <-c.Done():
		fmt.Fprintln(c.App.ErrWriter)
		return false
	}
}
