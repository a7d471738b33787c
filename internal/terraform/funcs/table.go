// Package funcs provides the built-in functions of Terraform and OpenTofu.
//
// Each is implemented or yields unknown; docs/functions.md says which. Call
// them through HCL expressions: several take their arguments through custom
// decoders, which function.Function.Call does not apply.
package funcs

import (
	"maps"

	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"gcedrift/internal/terraform/budget"
)

type table = map[string]function.Function

// TableWith returns every built-in function, under its own name and under
// core::. Relative paths start at baseDir, the root module's directory. File
// contents come from read, which is given an absolute path and reports a
// missing file with fs.ErrNotExist.
//
// A table remembers results for large values, so make one per evaluation, and
// evaluate through its budget.
func TableWith(baseDir string, read func(absPath string) ([]byte, error), b *budget.Budget) map[string]function.Function {
	disk := files{baseDir: baseDir, read: read, budget: b, origins: map[string]string{}, sizes: map[string]int{}}
	all := table{}
	for _, group := range []table{
		fromLibraries, textFuncs, collectionFuncs, networkFuncs, markFuncs,
		lookupFuncs(b), tryFuncs(b), disk.decodeFuncs(), disk.funcs(), newTemplates(disk, all).funcs(0),
	} {
		register(all, group)
	}
	for name, result := range unknowable {
		register(all, table{name: unknownOf(result)})
	}
	return all
}

func register(all, group table) {
	maps.Copy(all, group)
	for name, f := range group {
		all["core::"+name] = f
	}
}

// unknowable lists the functions whose result the files do not determine.
var unknowable = map[string]cty.Type{
	"bcrypt":          cty.String,
	"ephemeralasnull": cty.DynamicPseudoType,
	"plantimestamp":   cty.String,
	"timestamp":       cty.String,
	"uuid":            cty.String,
}

// Unknown takes any arguments and yields unknown. Bind it to the names that a
// table lacks, such as provider functions: left undefined, they would make
// try choose its fallback.
var Unknown = unknownOf(cty.DynamicPseudoType)

func unknownOf(result cty.Type) function.Function {
	args := anything("args")
	args.AllowMarked = false // so cty carries the marks to the result
	return function.New(&function.Spec{
		VarParam: &args,
		Type:     function.StaticReturnType(result),
		Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.UnknownVal(result), nil },
	})
}

// fromLibraries holds the functions that a library implements as Terraform does.
var fromLibraries = table{
	"abs":             keepingMarks(stdlib.AbsoluteFunc),
	"base64encode":    encoding.Base64EncodeFunc,
	"basename":        filesystem.BasenameFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       keepingMarks(stdlib.ChunklistFunc),
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          keepingMarks(stdlib.ConcatFunc),
	"dirname":         filesystem.DirnameFunc,
	"flatten":         keepingMarks(stdlib.FlattenFunc),
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatdate":      stdlib.FormatDateFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"join":            stdlib.JoinFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"log":             stdlib.LogFunc,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"merge":           keepingMarks(stdlib.MergeFunc),
	"min":             stdlib.MinFunc,
	"parseint":        stdlib.ParseIntFunc,
	"pathexpand":      filesystem.PathExpandFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"reverse":         keepingMarks(stdlib.ReverseListFunc),
	"rsadecrypt":      crypto.RsaDecryptFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      keepingMarks(stdlib.SetProductFunc),
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"signum":          stdlib.SignumFunc,
	"slice":           keepingMarks(stdlib.SliceFunc),
	"split":           stdlib.SplitFunc,
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"timeadd":         stdlib.TimeAddFunc,
	"title":           stdlib.TitleFunc,
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"upper":           stdlib.UpperFunc,
	"urlencode":       encoding.URLEncodeFunc,
	"uuidv5":          uuid.V5Func,
	"yamlencode":      ctyyaml.YAMLEncodeFunc,
	"zipmap":          keepingMarks(stdlib.ZipmapFunc),
}
