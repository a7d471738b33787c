// Command gcedrift finds what was changed on Compute Engine outside Terraform,
// and adopts it without recreating anything.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"gcedrift/internal/report/render/markup"
	"gcedrift/internal/terraform/redact"
)

// The exit codes are those of terraform plan -detailed-exitcode.
const (
	exitOK        = 0
	exitError     = 1
	exitAttention = 2
)

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	exit := guardExitCode()
	limitMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
	stop()
	exit(code)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) (code int) {
	defer reportPanic(stderr, &code)
	app := newApp()
	app.Reader, app.Writer, app.ErrWriter = stdin, stdout, stderr
	err := app.RunContext(ctx, flagsFirst(app, args))
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(stderr, "gcedrift:", markup.Lines("", redact.MaskByName(err.Error())))
		return exitError
	}
	return exitOK
}

func newApp() *cli.App {
	app := &cli.App{
		Name:  "gcedrift",
		Usage: "adopt manual Compute Engine changes into Terraform, without recreating anything",
		Description: `gcedrift compares configuration, state and live inventory. It never writes to
the cloud. It exits 0 when nothing needs attention, 2 when something does, and
1 after an error or an incomplete reading.

Example:
   gcedrift demo
   gcedrift scan infra`,
		Version: version(),
		Commands: []*cli.Command{
			scanCommand(),
			adoptCommand(),
			tidyCommand(),
			undoCommand(),
			guardCommand(),
			revertCommand(),
			runbookCommand(),
			stateCommand(),
			snapshotCommand(),
			demoCommand(),
			completionCommand(),
			manCommand(),
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return fmt.Errorf("there is no command %q; see gcedrift --help", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
		// A value such as ["a","b"] is one value.
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
	quietUsageErrors(app.Commands)
	return app
}

func quietUsageErrors(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError, command.HideHelpCommand = usageError, true
		quietUsageErrors(command.Subcommands)
	}
}

// usageError keeps the help text off standard output, where a report is expected.
func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
}
