package app_test

import "testing"

func (h *holdings) stockConsole(*testing.T) {}
