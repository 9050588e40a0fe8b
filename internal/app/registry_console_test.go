package app_test

import "testing"

func (h *holdings) stockConsole(t *testing.T) {
	sweep := h.owner.Call(t, "backtest_sweep", args{"workspace_id": h.workspace, "spec": h.values["spec"], "grid": h.values["grid"]})
	h.prepared["chart_sweep"] = func(*testing.T) args { return args{"run_id": sweep.Text("run_id")} }
}
