package budget

import (
	"math"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

type surcharge func(b *Budget, args []cty.Value)

// surcharges pay ahead for the functions that cost more than their arguments' size.
var surcharges = map[string]surcharge{
	"format":     func(b *Budget, args []cty.Value) { b.format(args, 1) },
	"formatlist": (*Budget).formatList,
	"indent": func(b *Budget, args []cty.Value) {
		b.makeText(numberAt(args, 0) * float64(1+strings.Count(textAt(args, 1), "\n")))
	},
	"join": func(b *Budget, args []cty.Value) {
		for _, list := range args[min(1, len(args)):] {
			b.makeText(float64(len(textAt(args, 0))) * float64(lengthOf(list)))
		}
	},
	"replace":  (*Budget).replace,
	"regex":    func(b *Budget, args []cty.Value) { b.search(textAt(args, 0), textAt(args, 1)) },
	"regexall": (*Budget).regexAll,
	"split": func(b *Budget, args []cty.Value) {
		b.make(2 * float64(strings.Count(textAt(args, 1), textAt(args, 0))))
	},
	"setproduct": func(b *Budget, args []cty.Value) {
		tuples, width := 1.0, 1.0
		for _, arg := range args {
			b.unify(arg.Type())
			tuples *= float64(lengthOf(arg))
			width += float64(b.measure(arg)) / float64(max(1, lengthOf(arg)))
		}
		b.make(tuples * width)
	},
	"trim": func(b *Budget, args []cty.Value) {
		b.SpendOnText(len(textAt(args, 0)) * (len(textAt(args, 1)) / 64))
	},
	"coalesce": unifying, "concat": pairing, "setunion": pairing, "setintersection": pairing, "setsubtract": pairing,
	"parseint": numeric, "tonumber": numeric, "sum": func(b *Budget, args []cty.Value) { numeric(b, elementsOf(at(args, 0))) },
	"convert":     func(b *Budget, args []cty.Value) { b.unify(at(args, 0).Type()) },
	"cidrsubnets": func(b *Budget, args []cty.Value) { b.Spend(2 * stepsPerCall * int64(len(args))) },
	"strrev":      slower(8), "substr": slower(4), "title": slower(2),
	"jsonencode": slower(3), "yamlencode": slower(16), "formatdate": slower(8),
	"base64gzip": func(b *Budget, args []cty.Value) { b.Spend(5000 + 4*b.measure(at(args, 0))) },
	"rsadecrypt": func(b *Budget, args []cty.Value) { b.make(math.Pow(float64(len(textAt(args, 1))), 3) / 200_000) },
}

func slower(times int64) surcharge {
	return func(b *Budget, args []cty.Value) { b.Spend(times * b.measure(at(args, 0))) }
}

func numeric(b *Budget, args []cty.Value) {
	for _, arg := range args {
		b.number(arg)
	}
}

// pairing is for a function that compares the types of all its arguments, if they are collections.
func pairing(b *Budget, args []cty.Value) {
	if at(args, 0).Type().IsCollectionType() {
		b.Spend(int64(len(args)) * int64(len(args)) / 16)
	}
}

func unifying(b *Budget, args []cty.Value) {
	b.Spend(int64(len(args)) * int64(len(args)) / 16)
	for _, arg := range args {
		if !arg.Type().Equals(args[0].Type()) {
			b.unify(args[0].Type())
			b.unify(arg.Type())
		}
	}
}

// make pays for a result that is yet to be made. A product of sizes may overflow an integer.
func (b *Budget) make(size float64) {
	if size > 0 {
		b.fit(int64(min(size, 1e18)))
		b.Spend(int64(size))
	}
}

func (b *Budget) makeText(bytes float64) { b.make(bytes / bytesPerStep) }

var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%])`)

func (b *Budget) format(args []cty.Value, rows float64) {
	b.makeText(rows * float64(len(textAt(args, 0))))
	b.make(rows * float64(stepsPerRound*strings.Count(textAt(args, 0), "%")))
	next := 1
	for _, verb := range formatVerb.FindAllStringSubmatch(textAt(args, 0), -1) {
		if verb[4] == "%" {
			continue
		}
		if index, err := strconv.Atoi(verb[3]); err == nil {
			next = index
		}
		arg := at(args, next)
		next++
		width, _ := strconv.ParseFloat("0"+verb[1], 64)
		precision, _ := strconv.ParseFloat("0"+verb[2], 64)
		b.makeText(rows * (width + precision))
		size, values := float64(b.measure(arg)), []cty.Value{arg}
		if rows > 1 && lengthOf(arg) > 1 {
			size, values = size/rows, elementsOf(arg)
		}
		if b.make(rows * size); strings.ContainsAny(verb[4], "bdoxXeEfgG") {
			numeric(b, values)
		}
	}
}

func (b *Budget) formatList(args []cty.Value) {
	rows := int64(1)
	for _, arg := range args {
		rows = max(rows, lengthOf(arg))
	}
	b.format(args, float64(rows))
}

func (b *Budget) replace(args []cty.Value) {
	text, search, replacement := textAt(args, 0), textAt(args, 1), textAt(args, 2)
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		b.makeText(float64(strings.Count(text, search)) * float64(len(replacement)))
		return
	}
	matches, _ := b.countMatches(text, search[1:len(search)-1])
	b.makeText(matches*float64(len(replacement)) + float64(strings.Count(replacement, "$"))*float64(len(text)))
}

func (b *Budget) regexAll(args []cty.Value) {
	matches, groups := b.countMatches(textAt(args, 1), textAt(args, 0))
	b.make(matches * (1 + groups))
}

// search pays for matching a pattern, which at worst tries each of its states on each byte.
func (b *Budget) search(pattern, text string) (states int64) {
	b.Spend(stepsPerRound * int64(len(pattern)))
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0
	}
	states = statesOf(parsed)
	b.Spend(states * (stepsPerRound + int64(len(text)/bytesPerStep)))
	return states
}

func statesOf(re *syntax.Regexp) int64 {
	states := int64(1)
	for _, sub := range re.Sub {
		states += statesOf(sub)
	}
	return states * int64(max(1, re.Min, re.Max))
}

// shortText is so short that assuming the worst of it is cheaper than searching it twice.
const shortText = 256

func (b *Budget) countMatches(text, pattern string) (matches, groups float64) {
	states, groups := b.search(pattern, text), float64(strings.Count(pattern, "("))
	if len(text) <= shortText {
		return float64(len(text) + 1), groups
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return 0, 0
	}
	// Each search may read to the end of the text, so only reading tells what they cost.
	for reader := (&paidReader{budget: b, states: states}); text != ""; matches++ {
		b.Spend(stepsPerRound)
		reader.Reset(text)
		found := re.FindReaderIndex(reader)
		if found == nil {
			break
		}
		text = text[max(1, found[1]):]
	}
	return matches + 1, groups
}

// paidReader pays for each character that a search looks at.
type paidReader struct {
	strings.Reader
	budget       *Budget
	states, owed int64
}

func (r *paidReader) ReadRune() (rune, int, error) {
	if r.owed += r.states; r.owed >= bytesPerStep {
		r.budget.Spend(r.owed / bytesPerStep)
		r.owed %= bytesPerStep
	}
	return r.Reader.ReadRune()
}

func at(args []cty.Value, i int) cty.Value {
	if i < 0 || i >= len(args) {
		return cty.DynamicVal
	}
	return args[i]
}

func textAt(args []cty.Value, i int) string {
	text, _ := textOf(at(args, i))
	return text
}

func numberAt(args []cty.Value, i int) float64 {
	number, _ := strconv.ParseFloat(textAt(args, i), 64)
	if value, _ := at(args, i).Unmark(); value.Type() == cty.Number && value.IsKnown() && !value.IsNull() {
		number, _ = value.AsBigFloat().Float64()
	}
	return number
}

func elementsOf(value cty.Value) []cty.Value {
	if value, _ = value.Unmark(); value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		return value.AsValueSlice()
	}
	return nil
}
