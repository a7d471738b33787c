package gcloud

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"gcedrift/internal/model/secret"
	"gcedrift/internal/model/shell"
)

func TestListPicksADelimiterThatNoItemHolds(t *testing.T) {
	for want, items := range map[string][]string{
		"--x=":                     nil,
		"--x=a,b":                  {"a", "b"},
		"--x=^|^a,b|c":             {"a,b", "c"},
		"--x=^|^^a^":               {"^a^"},
		"--x=^<1>^a,|<0><1>b<<1>c": {"a,|<0>", "b<", "c"},
	} {
		if got := List("--x", items...); got != want {
			t.Errorf("List(%q) = %s, want %s", items, got, want)
		}
	}
}

func TestOnNamesTheWholePlace(t *testing.T) {
	for id, want := range map[string]string{
		"projects/p":                         "project-info update --project=p",
		"projects/p/zones/z/disks/d":         "disks update d --project=p --zone=z",
		"projects/p/regions/r/subnetworks/s": "networks subnets update s --project=p --region=r",
		"projects/p/global/addresses/a":      "addresses update a --project=p --global",
		"projects/p/global/firewalls/f":      "firewall-rules update f --project=p",
	} {
		if got := On(id, "update").String(); got != "gcloud compute "+want {
			t.Errorf("On(%s) = %s", id, got)
		}
	}
}

func TestTextStaysTextInAScript(t *testing.T) {
	const vm, text = "projects/p/zones/z/instances/i", "a'\n$(touch x) `touch y`\n"
	s := &Script{Script: shell.NewScript(text)}
	s.Write("announce " + Heading(1, 1, text))
	s.Body("", Step{Notes: []string{text}, Lines: []Line{Run(On(vm, "update", "--description="+text), Is(vm, "description", text))}})
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(s.String()), "")
	if err != nil {
		t.Fatal(err)
	}
	var programs []string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			programs = append(programs, call.Args[0].Lit())
		}
		return true
	})
	if got := strings.Join(programs, " "); got != "set announce look lacks gcloud" {
		t.Errorf("the script runs: %s\n%s", got, s)
	}
}

func TestCensorObjectsToSecretsAndDigests(t *testing.T) {
	censor := Censor{secret.NewMasker([]string{"correct-horse"})}
	for word, want := range map[string]bool{"--x=a": false, "--x=a,correct-horse": true, "--x=k=" + secret.Digest("salt", "a"): true} {
		if censor.Objects(word) != want {
			t.Errorf("Objects(%s) is not %t", word, want)
		}
	}
}
