// Package drills has only tests, which put the whole product through what an operator
// fears: killed processes, outages, restores, upgrades, and copies behind a load balancer.
package drills
