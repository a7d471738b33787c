package markup

import (
	"regexp"
	"strings"
)

// Slack and Google Chat share no way to escape, so look-alikes stand in for their syntax.
var chatSyntax = strings.NewReplacer("<", "‹", ">", "›", "&", "＆", "*", "∗", "~", "∼", "`", "ˋ")

var (
	// Both services make a link or a mention of bare text, even within code.
	chatTrigger = regexp.MustCompile(`([.。．｡:@#\]])([^\s.,)\]])`)
	// An underscore starts italics only at the start of a word.
	chatItalics = regexp.MustCompile(`(^|[^\pL\pN_])_`)
	// plainAddress is made of Terraform's identifiers alone, which come from no cloud.
	plainAddress = regexp.MustCompile(`^[\w-]+(\.[\w-]+|\[\d+\]|\["[\w-]+"\])+$`)
)

// Chat makes text one line that is no mention, link or formatting in Slack or Google Chat.
// A space of no width parts what they would recognise.
func Chat(text string) string {
	text = chatItalics.ReplaceAllString(chatSyntax.Replace(Line(text)), "${1}ˍ")
	// A match uses up the character after it, which may be a trigger too.
	for range 2 {
		text = chatTrigger.ReplaceAllString(text, "$1\u200b$2")
	}
	return strings.ReplaceAll(text, "\u200b\u200b", "\u200b")
}

// ChatAddress sets a Terraform address as code. A plain one can still be pasted into a command.
func ChatAddress(address string) string {
	if !plainAddress.MatchString(address) {
		address = Chat(address)
	}
	return "`" + address + "`"
}
