package rewrite

// budget counts the trials of one search. Rounds, and the trials that look for
// the cause of a fault, all spend from it.
//
// Once it is spent, no cause is looked for: the suspects go on to their next
// candidates, and the result says that their fault is not proven. The rounds
// still run to a clean one, so that no edit is unchecked; each uses up a candidate.
type budget struct {
	limit, spent int
}

const (
	// A trial evaluates the whole root, so a large root gets fewer of them.
	instancesEvaluated   = 200_000
	minTrials, maxTrials = 24, 400
	// usualRounds come on top, so that ordinary rounds leave all of those for finding causes.
	usualRounds = 16
)

func budgetFor(instances int) *budget {
	return &budget{limit: usualRounds + min(max(minTrials, instancesEvaluated/(1+instances)), maxTrials)}
}

func (b *budget) spend() { b.spent++ }

func (b *budget) isSpent() bool { return b.spent >= b.limit }
