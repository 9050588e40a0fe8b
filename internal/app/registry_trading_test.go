package app_test

import "testing"

func (h *holdings) stockTrading(*testing.T) {}
