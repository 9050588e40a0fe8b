package ledger

// KeepSnapshot returns a function that puts an account's present snapshot back.
func KeepSnapshot(id string) (restore func()) {
	s, _ := snapshots.Get(id)
	return func() { snapshots.Add(id, s) }
}
