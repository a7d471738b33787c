package diag

// Code names the cause of a message. Codes are permanent, and docs/codes.md explains each.
// One cause has one code, whichever command meets it. Those of guard's rules are in that package.
type Code string

// What happened to an object.
const (
	Changed   Code = "changed"
	Recreated Code = "recreated"
	Moved     Code = "moved"
	Renamed   Code = "renamed"
	Deleted   Code = "deleted"
	Unmanaged Code = "unmanaged"
	Pending   Code = "pending"
	// Hazard and Conflict stand for the codes that a baseline from an earlier release lacks.
	Hazard             Code = "hazard"
	Conflict           Code = "conflict"
	DestructiveEdit    Code = "destructive-edit"
	Undeclared         Code = "undeclared"
	Tainted            Code = "tainted"
	BrokenObject       Code = "broken-object"
	KnockOn            Code = "knock-on"
	EditConflict       Code = "edit-conflict"
	AttachmentConflict Code = "attachment-conflict"
	AmbiguousMatch     Code = "ambiguous-match"
	ZoneDown           Code = "zone-down"
	LeftoverTwin       Code = "leftover-twin"
	BecameGroup        Code = "became-group"
	HeldTwice          Code = "held-twice"
	UnexplainedAction  Code = "unexplained-action"
)

// What could not be read or compared.
const (
	CloudUnread          Code = "cloud-unread"
	RootUnread           Code = "root-unread"
	ConfigError          Code = "config-error"
	PlanIncomplete       Code = "plan-incomplete"
	StateIncomplete      Code = "state-incomplete"
	StaleInventory       Code = "stale-inventory"
	WrongVariables       Code = "wrong-variables"
	OtherEnvironments    Code = "other-environments"
	BadSelection         Code = "bad-selection"
	TypeNotCompared      Code = "type-not-compared"
	AttributeNotCompared Code = "attribute-not-compared"
	UnknownValue         Code = "unknown-value"
	ProviderVersion      Code = "provider-version"
)

// Why a fix is refused.
const (
	NoEdit           Code = "no-edit"
	LegacySyntax     Code = "legacy-syntax"
	DownloadedModule Code = "downloaded-module"
	GeneratedFile    Code = "generated-file"
	OutsideInput     Code = "outside-input"
	Secret           Code = "secret"
	SharedConfig     Code = "shared-config"
	InUse            Code = "in-use"
	PreventDestroy   Code = "prevent-destroy"
	CannotImport     Code = "cannot-import"
	WaitsForOther    Code = "waits-for-other"
	SideEffect       Code = "side-effect"
	FailedCondition  Code = "failed-condition"
	InTransition     Code = "in-transition"
	NameTaken        Code = "name-taken"
	SearchLimit      Code = "search-limit"
	LeftOut          Code = "left-out"
	NotDeclarative   Code = "not-declarative"
	Unproven         Code = "unproven"
)

// What to know about a fix.
const (
	RiskyValue       Code = "risky-value"
	Unwired          Code = "unwired"
	Refactored       Code = "refactored"
	OutputChanges    Code = "output-changes"
	LeftBehind       Code = "left-behind"
	GitIgnored       Code = "git-ignored"
	Accident         Code = "accident"
	Reattach         Code = "reattach"
	ImportUpdate     Code = "import-update"
	DefaultLabels    Code = "default-labels"
	InexactRehearsal Code = "inexact-rehearsal"
	Overruled        Code = "overruled"
)

// What revert and runbooks cannot do.
const (
	NoCommand        Code = "no-command"
	NotConfigured    Code = "not-configured"
	LocalSSD         Code = "local-ssd"
	CannotMove       Code = "cannot-move"
	PlanNotEmpty     Code = "plan-not-empty"
	EarlierAttempt   Code = "earlier-attempt"
	Quota            Code = "quota"
	DiffersAfterMove Code = "differs-after-move"
)

// Remarks on rules and plans.
const (
	ExpiredRule     Code = "expired-rule"
	UnusedAllow     Code = "unused-allow"
	DeferredChanges Code = "deferred-changes"
)
