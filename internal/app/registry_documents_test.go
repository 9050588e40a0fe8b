package app_test

import "testing"

func (h *holdings) stockDocuments(*testing.T) {}
