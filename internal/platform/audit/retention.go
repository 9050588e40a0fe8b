package audit

// Retention says how long, and how much, of an organisation's bodies are kept.
type Retention struct {
	Days  int
	Bytes int64
}
